package capacity

import (
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

// node is what the figures and the filter need of one node.
type node struct {
	name       string
	partitions []*partition
	features   []string
	machine    machineType
	health     health

	// size leaves out specialised cores and memory.
	size, used Amount
	// threads is the number of CPUs in a core, as Slurm counts them.
	threads, sockets int64
	gpus, usedGPUs   gpus
	// coresPerGPU are kept for the jobs that use that GPU.
	coresPerGPU int64

	// unfit is the state that keeps every job away, if any.
	unfit string
	// asleep means that a job must wait for the node to boot.
	asleep, busy bool
	// holder says who has the node to themselves, if anyone.
	holder string
	// hosts are the partitions of the jobs on the node.
	hosts []*partition
	// awaited means that a pending job asks for the node, by name or by reservation.
	awaited bool
	// planned is when backfill means to start a pending job here, or zero.
	planned time.Time
	holds   []hold
}

type health int

const (
	ready health = iota
	maintenance
	unhealthy
)

func newNode(n *types.V0044Node, gres gresReader) *node {
	have, used := gres.read(n.Gres), gres.read(n.GresUsed)
	out := &node{
		name: n.Name, features: n.ActiveFeatures, gpus: have, usedGPUs: used, coresPerGPU: n.ResCoresPerGpu,
		machine: machineType{Amount{n.Cpus, n.RealMemory, have.total}, have.models},
		size:    Amount{n.EffectiveCpus, n.RealMemory - n.SpecializedMemory, have.total},
		used:    Amount{n.AllocCpus, n.AllocMemory, used.total},
		// Not n.Threads: a node may be defined with one CPU for each core.
		threads: max(n.Cpus/max(n.Sockets*n.Cores, 1), 1), sockets: max(n.Sockets, 1),
		asleep: n.HasState(api.V0044NodeStatePOWEREDDOWN), busy: n.IsBusy(),
		health: healthOf(n), unfit: unfitState(n),
	}
	switch {
	case n.Owner != "":
		out.holder = "user " + n.Owner
	case n.McsLabel != "":
		out.holder = "the MCS label " + n.McsLabel
	}
	if n.HasState(api.V0044NodeStatePLANNED) {
		out.planned = unknownPlan
	}
	return out
}

// unknownPlan marks a PLANNED node until the job that it waits for is found.
var unknownPlan = time.Unix(1, 0)

func healthOf(n *types.V0044Node) health {
	switch {
	case n.HasState(api.V0044NodeStateREBOOTISSUED): // it also reads DOWN
		return maintenance
	case n.HasState(api.V0044NodeStateDOWN, api.V0044NodeStateFAIL, api.V0044NodeStateERROR, api.V0044NodeStateUNKNOWN,
		api.V0044NodeStateINVALIDREG),
		n.HasState(api.V0044NodeStateNOTRESPONDING) &&
			!n.HasState(api.V0044NodeStatePOWERINGUP, api.V0044NodeStatePOWERINGDOWN, api.V0044NodeStatePOWEREDDOWN):
		return unhealthy
	case n.HasState(api.V0044NodeStateDRAIN, api.V0044NodeStateMAINTENANCE, api.V0044NodeStateREBOOTREQUESTED):
		return maintenance
	}
	return ready
}

// unfitState names the states that keep a job from starting on n. One that
// boots takes jobs only until the first leaves it, and does not show whether one has.
func unfitState(n *types.V0044Node) (states string) {
	if n.IsUsable() && !n.HasState(api.V0044NodeStateCOMPLETING, api.V0044NodeStateBLOCKED, api.V0044NodeStateEXTERNAL,
		api.V0044NodeStateREBOOTREQUESTED, api.V0044NodeStatePOWERDOWN, api.V0044NodeStatePOWERDRAIN, api.V0044NodeStatePOWERINGUP) {
		return ""
	}
	states = string(n.BaseState())
	for _, flag := range n.StateFlags() {
		states += "+" + string(flag)
	}
	if n.Reason != "" {
		states += " (" + n.Reason + ")"
	}
	return states
}
