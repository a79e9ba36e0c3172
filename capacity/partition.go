package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

type partition struct {
	*types.V0044Partition
	// memory is the partition's settings, or else the cluster's.
	memory Config
	nodes  []*node
	// queued means that a job waits for any of its nodes.
	queued bool
}

func newPartition(p *types.V0044Partition, cluster Config) *partition {
	m := Config{
		DefMemPerCPU: p.Defaults.PartitionMemoryPerCpu.Number, DefMemPerNode: p.Defaults.PartitionMemoryPerNode.Number,
		MaxMemPerCPU: p.Maximums.PartitionMemoryPerCpu.Number, MaxMemPerNode: p.Maximums.PartitionMemoryPerNode.Number,
	}
	if m.DefMemPerCPU == 0 && m.DefMemPerNode == 0 {
		m.DefMemPerCPU, m.DefMemPerNode = cluster.DefMemPerCPU, cluster.DefMemPerNode
	}
	if m.MaxMemPerCPU == 0 && m.MaxMemPerNode == 0 {
		m.MaxMemPerCPU, m.MaxMemPerNode = cluster.MaxMemPerCPU, cluster.MaxMemPerNode
	}
	return &partition{V0044Partition: p, memory: m}
}

// exclusive reports OverSubscribe=EXCLUSIVE.
func (p *partition) exclusive() bool { return p.Maximums.Oversubscribe.Jobs == 0 }

func (p *partition) oversubscribes() bool { return p.Maximums.Oversubscribe.Jobs > 1 }

// timeLimit returns the limit of a job that asks for the given one, or for none with 0.
func (p *partition) timeLimit(asked time.Duration) time.Duration {
	byDefault, _ := p.Defaults.Time.Minutes()
	most, _ := p.Maximums.Time.Minutes()
	limit, _ := api.Minutes(cmp.Or(asked, byDefault, most, api.Forever)).Minutes()
	return limit
}

// refusal says why the partition would not start r on any node, or returns "".
func (p *partition) refusal(r *Request) string {
	most, limited := p.Maximums.Time.Minutes()
	switch m := p.memory; {
	case !p.IsUp():
		return fmt.Sprint("is not up: ", p.Partition.State)
	case limited && p.timeLimit(r.TimeLimit) > most:
		return fmt.Sprint("allows a time limit of ", most)
	case p.Minimums.Nodes > 1 || p.Maximums.Nodes.Set && p.Maximums.Nodes.Number == 0:
		return "takes no job of one node"
	case !admits(p.Accounts.Allowed, p.Accounts.Deny, strings.ToLower(r.Account)):
		return fmt.Sprintf("does not admit the account %q", r.Account)
	case !admits(p.Qos.Allowed, p.Qos.Deny, strings.ToLower(r.Qos)):
		return fmt.Sprintf("does not admit the QoS %q", r.Qos)
	case !admits(p.Groups.Allowed, "", r.Groups...):
		return "admits only the groups " + p.Groups.Allowed
	case m.MaxMemPerNode > 0 && r.Resources.MiB() > m.MaxMemPerNode:
		return fmt.Sprintf("allows %d MiB on a node", m.MaxMemPerNode)
	case r.Resources.MiB() == 0 && m.DefMemPerCPU == 0 && m.DefMemPerNode == 0:
		return "shows no default memory; give the request some, or give Config the cluster's default"
	}
	return ""
}

// admits applies an allow list, or without one a deny list. The name "" stands
// for a default that only Slurm knows, so no list lets it through.
func admits(allow, deny string, names ...string) bool {
	in := func(list string) bool {
		return slices.ContainsFunc(strings.Split(list, ","), func(name string) bool { return slices.Contains(names, name) })
	}
	if allow != "" && !strings.EqualFold(allow, "ALL") {
		return in(allow)
	}
	return deny == "" || !in(deny+",")
}

// cpuLimit returns how many of n's CPUs the partition's jobs may have together.
func (p *partition) cpuLimit(n *node) int64 {
	limit := int64(math.MaxInt64)
	if perNode, ok := p.Maximums.CpusPerNode.Value(); ok {
		limit = perNode
	}
	if perSocket, ok := p.Maximums.CpusPerSocket.Value(); ok {
		// Slurm does not show on which sockets the specialised cores are.
		limit = min(limit, (perSocket-perSocket%n.threads)*n.sockets-(n.machine.CPUs-n.size.CPUs))
	}
	return limit
}
