package types

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

func isBaseNodeState(s api.V0044NodeState) bool {
	switch s {
	case api.V0044NodeStateUNKNOWN, api.V0044NodeStateDOWN, api.V0044NodeStateIDLE, api.V0044NodeStateALLOCATED,
		api.V0044NodeStateERROR, api.V0044NodeStateMIXED, api.V0044NodeStateFUTURE:
		return true
	}
	return false
}

// BaseState returns IDLE, MIXED, ALLOCATED, DOWN, FUTURE, ERROR or UNKNOWN.
func (n *V0044Node) BaseState() api.V0044NodeState {
	if i := slices.IndexFunc(n.State, isBaseNodeState); i >= 0 {
		return n.State[i]
	}
	return api.V0044NodeStateUNKNOWN
}

// StateFlags returns State without the base state: DRAIN, CLOUD, COMPLETING and so on.
func (n *V0044Node) StateFlags() []api.V0044NodeState {
	return slices.DeleteFunc(slices.Clone(n.State), isBaseNodeState)
}

// HasState reports whether any of the given states is the base state or a flag.
func (n *V0044Node) HasState(states ...api.V0044NodeState) bool {
	return slices.ContainsFunc(n.State, func(s api.V0044NodeState) bool { return slices.Contains(states, s) })
}

// IsBusy reports whether a job is on the node: running, suspended or still completing.
func (n *V0044Node) IsBusy() bool {
	return n.HasState(api.V0044NodeStateALLOCATED, api.V0044NodeStateMIXED, api.V0044NodeStateCOMPLETING) ||
		n.AllocCpus > 0 || n.AllocMemory > 0
}

// IsDraining reports whether the node takes no new job, but still has some.
func (n *V0044Node) IsDraining() bool { return n.HasState(api.V0044NodeStateDRAIN) && n.IsBusy() }

// IsDrained reports whether the node takes no new job and has none left.
func (n *V0044Node) IsDrained() bool { return n.HasState(api.V0044NodeStateDRAIN) && !n.IsBusy() }

// IsUsable reports whether the node is in service, so that Slurm may give it
// jobs when it has room. A powered-down node is usable: Slurm starts it on demand.
func (n *V0044Node) IsUsable() bool {
	return n.HasState(api.V0044NodeStateIDLE, api.V0044NodeStateMIXED, api.V0044NodeStateALLOCATED) &&
		!n.HasState(api.V0044NodeStateDRAIN, api.V0044NodeStateFAIL, api.V0044NodeStateNOTRESPONDING,
			api.V0044NodeStateINVALIDREG, api.V0044NodeStateMAINTENANCE, api.V0044NodeStateREBOOTISSUED,
			api.V0044NodeStatePOWERINGDOWN)
}
