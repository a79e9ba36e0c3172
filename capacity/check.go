package capacity

import (
	"slices"

	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

// need returns what Slurm would allocate to the job on n.
func (f *filter) need(n *node, p *partition) Amount {
	need, m := f.asked, p.memory
	if need.MiB == 0 {
		need.MiB = m.DefMemPerNode
	}
	if m.MaxMemPerCPU > 0 { // Slurm adds CPUs until none has too much memory
		need.CPUs = max(need.CPUs, jobdesc.DivUp(need.MiB, m.MaxMemPerCPU))
	}
	need.CPUs = jobdesc.DivUp(need.CPUs, n.threads) * n.threads // jobs get whole cores
	if f.Exclusive || p.exclusive() {
		need.CPUs = max(need.CPUs, n.size.CPUs)
	}
	if need.MiB == 0 {
		need.MiB = jobdesc.Mul(need.CPUs, m.DefMemPerCPU)
	}
	return need
}

// check returns the first thing that keeps the job off n in p, or no Reason.
func (f *filter) check(n *node, p *partition, o offer, need Amount) Rejection {
	switch limit := p.memory.MaxMemPerNode; {
	case o.refusal != "":
		return because(ReasonPartition, o.refusal, "")
	case limit > 0 && need.MiB > limit:
		return because(ReasonPartition, "the default memory is over the limit of partition ", p.Name)
	case f.unknownFeature != "":
		return because(ReasonFeatures, "no node has the feature ", f.unknownFeature)
	case !f.features.match(n.features):
		return because(ReasonFeatures, "does not meet ", f.Features)
	}
	if no := f.checkSharing(n, p); no.Reason != "" {
		return no
	}
	free := f.free(n)
	switch {
	case need.GPUs > free.GPUs:
		return lacks(ReasonGPUs, f.gpuUnit, need.GPUs, free.GPUs)
	case need.CPUs > free.CPUs:
		return lacks(ReasonCPUs, "CPUs", need.CPUs, free.CPUs)
	case need.CPUs > n.cpusLeftTo(p):
		no := lacks(ReasonCPUs, "CPUs", need.CPUs, n.cpusLeftTo(p))
		no.detail = " within the partition's limit"
		return no
	case need.MiB > free.MiB:
		return lacks(ReasonMemory, "MiB", need.MiB, free.MiB)
	}
	if taken, h := n.reservedBy(o.end); h != nil &&
		(h.whole || need.CPUs > free.CPUs-taken.CPUs || need.GPUs > max(free.GPUs-taken.GPUs, 0)) {
		return because(ReasonReservation, "is reserved by ", h.text)
	}
	return f.checkQueue(n, o)
}

func (f *filter) checkSharing(n *node, p *partition) Rejection {
	switch {
	case n.holder != "":
		return because(ReasonExclusive, "is held exclusively by ", n.holder)
	case n.busy && (f.Exclusive || p.exclusive()):
		return because(ReasonExclusive, "has jobs, and this one needs the whole node", "")
	}
	for _, other := range n.hosts {
		if other != p && (other.oversubscribes() || p.oversubscribes()) {
			return because(ReasonExclusive, "oversubscription keeps the job apart from those of partition ", other.Name)
		}
	}
	return Rejection{}
}

// free returns what the job could have of n, reservations aside.
func (f *filter) free(n *node) Amount {
	model := f.Resources.GPUModel
	kept := max(n.size.GPUs-f.asked.GPUs, 0) * n.coresPerGPU * n.threads
	cpus := n.size.CPUs - n.used.CPUs - kept
	return Amount{
		CPUs: cpus - cpus%n.threads,
		MiB:  n.size.MiB - n.used.MiB,
		GPUs: max(min(n.gpus.count(model)-n.usedGPUs.count(model), n.size.GPUs-n.used.GPUs)-n.usedGPUs.shares, 0),
	}
}

// cpusLeftTo applies the partition's limit. Where it has a job on n, all CPUs in use count as its own.
func (n *node) cpusLeftTo(p *partition) int64 {
	if slices.Contains(n.hosts, p) {
		return p.cpuLimit(n) - n.used.CPUs
	}
	return p.cpuLimit(n)
}

func (f *filter) checkQueue(n *node, o offer) Rejection {
	if !n.planned.IsZero() && (!f.Backfill || n.planned.Before(o.end)) {
		return because(ReasonQueue, "is planned for a pending job", "")
	}
	if f.Backfill {
		return Rejection{}
	}
	if n.awaited {
		return because(ReasonQueue, "a pending job asks for it", "")
	}
	// Slurm also keeps the nodes of such a partition from the others that share them.
	if i := slices.IndexFunc(n.partitions, func(p *partition) bool { return p.queued && p.IsUp() }); i >= 0 {
		return because(ReasonQueue, "jobs wait ahead in partition ", n.partitions[i].Name)
	}
	return Rejection{}
}
