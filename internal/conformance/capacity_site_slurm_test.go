//go:build slurm

package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/capacity"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// mixedSite is the lab with powered-down nodes of many shapes, in partitions with many limits.
// Slurm allocates such a node as any other, and then waits a minute for it to boot.
type mixedSite struct {
	*jobLab
	// prefix starts the name of each node and partition.
	prefix            string
	nodes, partitions []string
}

var (
	siteNodeShapes = []string{
		"CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000 Gres=gpu:a100:2,gpu:h100:2 Features=fa,fb",
		"CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8000 MemSpecLimit=1000 CoreSpecCount=1 Gres=gpu:h100:4 Features=fb,fc",
		"CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=6000 Gres=gpu:3 Features=fa,fc",
		"CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=3000 CpuSpecList=0,3 Features=fa",
		"CPUs=24 Sockets=1 CoresPerSocket=6 ThreadsPerCore=4 RealMemory=4000 Features=fb",
		"CPUs=12 Sockets=2 CoresPerSocket=6 RealMemory=1000 Features=fc",
		"CPUs=12 Sockets=2 CoresPerSocket=6 RealMemory=9000 Features=fa,fb,fc",
		"CPUs=12 Sockets=2 CoresPerSocket=6 RealMemory=9000",
	}
	sitePartitionLimits = []string{
		"",
		"DefMemPerCPU=300 MaxMemPerCPU=700 MaxTime=120 DefaultTime=10",
		"DefMemPerNode=900 MaxMemPerNode=2500 MaxCPUsPerNode=7 MaxTime=20",
		"OverSubscribe=EXCLUSIVE DefMemPerCPU=200",
		"OverSubscribe=FORCE:2",
		"MaxCPUsPerSocket=3 PriorityTier=5",
		"State=DOWN",
	}
)

// siteGres describes the GPUs. Slurm reads it as it creates a node, and never opens the files.
const siteGres = `NodeName=@0 Name=gpu Type=a100 File=/dev/gpu[0-1]
NodeName=@0 Name=gpu Type=h100 File=/dev/gpu[2-3]
NodeName=@1 Name=gpu Type=h100 File=/dev/gpu[0-3]
NodeName=@2 Name=gpu File=/dev/gpu[0-2]`

func newMixedSite(t *testing.T) *mixedSite {
	s := &mixedSite{jobLab: newJobLab(t), prefix: Name("fit") + "x"}
	script := fmt.Sprintf("conf=${SLURM_CONF%%/*}/gres.conf; set -C; echo '%s' >$conf; trap 'rm $conf' EXIT\n", siteGres)
	for i, shape := range siteNodeShapes {
		s.nodes = append(s.nodes, fmt.Sprint(s.prefix, i))
		script += fmt.Sprintf("scontrol create NodeName=@%d State=CLOUD %s\n", i, shape)
		node := &types.V0044Node{}
		node.Name = s.nodes[i]
		s.DeleteLater(node)
	}
	s.nodes = append(s.nodes, "n0")
	for i, limits := range sitePartitionLimits {
		s.partitions = append(s.partitions, fmt.Sprint(s.prefix, "p", i))
		// Each lacks one node, and every other one lacks a second.
		members := append(append([]string{}, s.nodes[:i]...), s.nodes[i+1+i%2:]...)
		if i == 0 {
			members = s.nodes
		}
		script += fmt.Sprintf("scontrol create PartitionName=@p%d Nodes=%s %s\n", i, strings.Join(members, ","), limits)
	}
	t.Cleanup(func() {
		s.shell("for p in $(sinfo -ah -o %R | grep ^@); do scontrol delete PartitionName=$p; done")
	})
	s.shell(script)
	return s
}

// shell runs a script beside Slurm's commands, with the prefix for each @.
func (s *mixedSite) shell(script string) string {
	s.t.Helper()
	return s.Run("sh", "-ec", strings.ReplaceAll(script, "@", s.prefix))
}

func (s *mixedSite) snapshot() *capacity.Snapshot { return loadCapacity(s.t, s.Client) }

// report shows what Slurm holds, for a test that fails.
func (s *mixedSite) report() string {
	return s.shell(`squeue -a -O jobid:7,partition:16,state:12,reqnodes:14,timelimit:10,tres-alloc:60,reason:60; scontrol -o show reservation
		sinfo -N -p @p0 -O nodelist:14,statecomplete:50,cpusstate:12,allocmem:8,gresused:60`)
}
