package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

// Pool holds the figures of a partition or of a machine type.
type Pool struct {
	Name string `json:"name"`
	// Maximum is all that the nodes have for jobs, in any state: no specialised cores or memory.
	Maximum Amount `json:"maximum"`
	// Reserved is in a reservation that is in force. Jobs inside it also count as Used.
	Reserved Amount `json:"reserved"`
	// Used is allocated to jobs, from whichever partition.
	Used Amount `json:"used"`
	// Waiting is what pending jobs ask for, held ones too. WaitingJobs counts them,
	// each task of an array as one. A job counts in every pool that it may run in.
	Waiting     Amount `json:"waiting"`
	WaitingJobs int64  `json:"waitingJobs"`
	// Ready counts the nodes in service, whether idle, busy or powered down.
	Ready int `json:"ready"`
	// Maintenance counts those that drain, reboot or are in a MAINT reservation.
	Maintenance int `json:"maintenance"`
	// Unhealthy counts those that are down, failing, not responding or wrongly registered.
	Unhealthy int `json:"unhealthy"`
}

// machineType is what nodes of one kind have in common.
type machineType struct {
	Amount
	gpuModels string
}

func (m machineType) String() string {
	name := fmt.Sprintf("%dcpu-%dMi", m.CPUs, m.MiB)
	if m.GPUs > 0 {
		name += fmt.Sprintf("-%dx%s", m.GPUs, cmp.Or(m.gpuModels, "gpu"))
	}
	return name
}

// Partitions returns the figures of each partition, by name. A node counts in each of its partitions.
func (s *Snapshot) Partitions() []Pool {
	pools, of := make([]Pool, len(s.partitions)), map[*partition]*Pool{}
	for i, p := range s.partitions {
		pools[i].Name, of[p] = p.Name, &pools[i]
		for _, n := range p.nodes {
			s.count(&pools[i], n)
		}
	}
	for _, w := range s.waiting {
		for _, p := range w.partitions {
			of[p].addWaiting(w)
		}
	}
	return pools
}

// MachineTypes returns the figures of the nodes that have the same CPUs, memory
// and GPUs, smallest first, with names such as "64cpu-512000Mi-8xh100".
//
// A pending job counts for each type that has, in the job's partitions, a node
// with its features that is large enough for the job's share of one node.
func (s *Snapshot) MachineTypes() []Pool {
	of := map[machineType]*Pool{}
	for _, n := range s.nodes {
		if of[n.machine] == nil {
			of[n.machine] = &Pool{Name: n.machine.String()}
		}
		s.count(of[n.machine], n)
	}
	kinds := nodeKinds{}
	for _, w := range s.waiting {
		for _, m := range kinds.suiting(w) {
			of[m].addWaiting(w)
		}
	}
	pools := make([]Pool, 0, len(of))
	for _, m := range slices.SortedFunc(maps.Keys(of), func(a, b machineType) int {
		return cmp.Or(cmp.Compare(a.CPUs, b.CPUs), cmp.Compare(a.MiB, b.MiB), cmp.Compare(a.GPUs, b.GPUs), strings.Compare(a.gpuModels, b.gpuModels))
	}) {
		pools = append(pools, *of[m])
	}
	return pools
}

func (s *Snapshot) count(p *Pool, n *node) {
	reserved, _ := n.reservedBy(s.at)
	p.Maximum, p.Reserved, p.Used = p.Maximum.plus(n.size, 1), p.Reserved.plus(reserved, 1), p.Used.plus(n.used, 1)
	switch n.health {
	case ready:
		p.Ready++
	case maintenance:
		p.Maintenance++
	case unhealthy:
		p.Unhealthy++
	}
}

func (p *Pool) addWaiting(w waitingJob) {
	p.Waiting, p.WaitingJobs = p.Waiting.plus(w.each, w.tasks), p.WaitingJobs+w.tasks
}

// nodeKinds keeps one node of each type for a partition and a feature
// expression, so that a long queue does not walk the nodes for each job.
type nodeKinds map[nodeChoice]map[machineType]*node

type nodeChoice struct {
	partition *partition
	features  string
}

func (k nodeKinds) suiting(w waitingJob) (found []machineType) {
	share := func(total int64) int64 { return jobdesc.DivUp(total, w.nodes) }
	for _, p := range w.partitions {
		for m, n := range k.of(nodeChoice{p, w.features}) {
			if share(w.each.CPUs) <= m.CPUs && share(w.each.MiB) <= m.MiB && share(w.each.GPUs) <= n.gpus.count(w.gpuModel) &&
				!slices.Contains(found, m) {
				found = append(found, m)
			}
		}
	}
	return found
}

func (k nodeKinds) of(choice nodeChoice) map[machineType]*node {
	if k[choice] == nil {
		k[choice] = map[machineType]*node{}
		wanted, _ := parseFeatures(choice.features) // one that spans nodes, such as a*2&b*1, rules out none
		for _, n := range choice.partition.nodes {
			if wanted.match(n.features) {
				k[choice][n.machine] = n
			}
		}
	}
	return k[choice]
}
