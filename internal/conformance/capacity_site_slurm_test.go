//go:build slurm

package conformance

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// mixedSite is the lab with nodes of many shapes, in partitions with many limits. Nodes 0 to 4
// each have a slurmd, on the lab's spare ports. Node 5 is powered down, and node 6 is n0.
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
		"CPUs=24 Sockets=1 CoresPerSocket=6 ThreadsPerCore=4 RealMemory=2500 Features=fb",
		"CPUs=12 Sockets=2 CoresPerSocket=6 ThreadsPerCore=1 RealMemory=9000 Features=fa,fb,fc",
		"CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=3000 CpuSpecList=0,3 Features=fa",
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

const sleepingNode = 5

// startSlurmd defines "start NAME PORT SETTINGS". Plain files stand in for the GPUs.
const startSlurmd = `lab=${SLURM_CONF%/*}
start() {
	dir=$lab/$1; mkdir -p $dir/spool; cd $dir; cp -p $lab/slurm.key $lab/cgroup.conf .; touch gpu0 gpu1 gpu2 gpu3
	sed "s#^SlurmdSpoolDir=.*#SlurmdSpoolDir=$dir/spool#; s#^SlurmdPidFile=.*#SlurmdPidFile=$dir/pid#" $SLURM_CONF >slurm.conf
	echo AuthInfo=disable_sack >>slurm.conf
	cat >gres.conf <<-END
		NodeName=@0 Name=gpu Type=a100 File=$dir/gpu[0-1]
		NodeName=@0 Name=gpu Type=h100 File=$dir/gpu[2-3]
		NodeName=@1 Name=gpu Type=h100 File=$dir/gpu[0-3]
		NodeName=@2 Name=gpu File=$dir/gpu[0-2]
	END
	SLURM_CONF=$dir/slurm.conf setsid -f timeout 600 slurmd -D -Z -N $1 --conf "NodeAddr=127.0.0.1 Port=$2 $3" >log 2>&1 </dev/null
}
`

const stopSite = `for p in $(sinfo -ah -o %R | grep ^@); do scontrol delete PartitionName=$p; done
cd ${SLURM_CONF%/*}
pids=$(cat @*/pid); kill $pids
for pid in $pids; do while [ -e /proc/$pid/cwd ]; do sleep 0.05; done; done
rm -r @*`

func newMixedSite(t *testing.T) *mixedSite {
	s := &mixedSite{jobLab: newJobLab(t), prefix: Name("fit") + "x"}
	script, port := startSlurmd, Must(strconv.Atoi(os.Getenv("SLURM_LAB_PORT")))(t)
	for i, shape := range siteNodeShapes {
		if i == sleepingNode {
			script += fmt.Sprintf("scontrol create NodeName=@%d State=CLOUD %s\n", i, shape)
		} else {
			script += fmt.Sprintf("start @%d %d '%s'\n", i, port+5+i, shape)
		}
		node := &types.V0044Node{}
		node.Name = fmt.Sprint(s.prefix, i)
		s.nodes = append(s.nodes, node.Name)
		s.DeleteLater(node)
	}
	t.Cleanup(func() { s.shell(stopSite) })
	s.shell(script)
	s.nodes, script = append(s.nodes, "n0"), ""
	for _, name := range s.nodes {
		Eventually(t, "an idle "+name, func() bool {
			n, err := client.Nodes(s.Client).Get(t.Context(), types.ObjectKey(name))
			return err == nil && n.IsUsable() && !n.IsBusy()
		})
	}
	for i, limits := range sitePartitionLimits {
		s.partitions = append(s.partitions, fmt.Sprint(s.prefix, "p", i))
		// Each lacks one node, and every other one lacks a second.
		members := append(append([]string{}, s.nodes[:i]...), s.nodes[i+1+i%2:]...)
		if i == 0 {
			members = s.nodes
		}
		script += fmt.Sprintf("scontrol create PartitionName=@p%d Nodes=%s %s\n", i, strings.Join(members, ","), limits)
	}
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
