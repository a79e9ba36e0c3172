package fake

import (
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

var (
	nodeBaseStates = []api.V0044NodeState{"UNKNOWN", "DOWN", "IDLE", "ALLOCATED", "ERROR", "MIXED", "FUTURE"}
	// nodeStateOrder is the order in which Slurm prints states.
	nodeStateOrder = slices.Concat(nodeBaseStates, []api.V0044NodeState{
		"EXTERNAL", "RESERVED", "CLOUD", "DRAIN", "COMPLETING", "NOT_RESPONDING", "POWERED_DOWN", "FAIL", "POWERING_UP", "MAINTENANCE",
		"REBOOT_REQUESTED", "REBOOT_CANCELED", "POWERING_DOWN", "DYNAMIC_FUTURE", "REBOOT_ISSUED", "PLANNED", "INVALID_REG",
		"POWER_DOWN", "POWER_UP", "POWER_DRAIN", "DYNAMIC_NORM", "BLOCKED",
	})
)

func hasState(n *api.V0044Node, states ...api.V0044NodeState) bool {
	return slices.ContainsFunc(n.State, func(s api.V0044NodeState) bool { return slices.Contains(states, s) })
}

func addStates(n *api.V0044Node, states ...api.V0044NodeState) {
	n.State = slices.Concat(n.State, states)
	slices.SortFunc(n.State, func(a, b api.V0044NodeState) int {
		return slices.Index(nodeStateOrder, a) - slices.Index(nodeStateOrder, b)
	})
	n.State = slices.Compact(n.State)
}

func dropStates(n *api.V0044Node, states ...api.V0044NodeState) {
	n.State = slices.DeleteFunc(slices.Clone(n.State), func(s api.V0044NodeState) bool { return slices.Contains(states, s) })
}

func setBaseState(n *api.V0044Node, base api.V0044NodeState) {
	dropStates(n, nodeBaseStates...)
	addStates(n, base)
}

func outOfService(n *api.V0044Node) bool { return hasState(n, "DOWN", "DRAIN", "FAIL") }

// verbAllowed reports whether a node, shown with its jobs, can take the state of an update.
func verbAllowed(n *api.V0044Node, verb []api.V0044NodeState) bool {
	if len(verb) > 1 {
		return len(verb) == 2 && slices.Contains(verb, "POWER_DOWN") && (slices.Contains(verb, "POWERED_DOWN") || slices.Contains(verb, "POWER_DRAIN"))
	}
	switch verb[0] {
	case "DOWN", "DRAIN", "UNDRAIN", "FAIL", "NOT_RESPONDING", "POWER_UP", "POWER_DOWN":
		return true
	case "IDLE", "FUTURE":
		return hasState(n, "IDLE", "DOWN")
	case "RESUME":
		return outOfService(n) || hasState(n, "FUTURE", "REBOOT_REQUESTED", "POWERING_DOWN")
	case "REBOOT_CANCELED":
		return hasState(n, "REBOOT_REQUESTED")
	}
	return false
}

// applyVerb changes a node's state. A request to power up or down stays a request: the fake runs no scripts.
func (c *Cluster) applyVerb(n *api.V0044Node, verb []api.V0044NodeState) {
	switch {
	case slices.Contains(verb, "POWER_DRAIN"):
		addStates(n, "DRAIN", "POWER_DOWN")
	case len(verb) > 1:
		addStates(n, "POWER_DOWN")
		c.vacate(n, "IDLE")
	case verb[0] == "DOWN":
		c.vacate(n, "DOWN")
	case verb[0] == "DRAIN", verb[0] == "FAIL":
		dropStates(n, "DRAIN", "FAIL") // each replaces the other
		addStates(n, verb[0])
	case verb[0] == "UNDRAIN" && hasState(n, "DOWN"):
		dropStates(n, "DRAIN")
	case verb[0] == "UNDRAIN":
		dropStates(n, "DRAIN", "FAIL")
	case verb[0] == "RESUME", verb[0] == "IDLE":
		resumeNode(n)
	case verb[0] == "FUTURE":
		dropStates(n, slices.DeleteFunc(slices.Clone(n.State), func(s api.V0044NodeState) bool { return s == "DYNAMIC_NORM" })...)
		setBaseState(n, "FUTURE")
	case verb[0] == "REBOOT_CANCELED":
		dropStates(n, "REBOOT_REQUESTED")
	case verb[0] != "POWER_UP" || hasState(n, "POWERED_DOWN"):
		addStates(n, verb[0])
	}
}

// vacate ends the jobs on a node, and any allocation that it was added with.
func (c *Cluster) vacate(n *api.V0044Node, base api.V0044NodeState) {
	busy := hasState(n, "ALLOCATED", "MIXED")
	if busy {
		n.GresUsed = gresUsed(n.Gres, nil)
	}
	if busy || base == "DOWN" {
		setBaseState(n, base)
	}
	dropStates(n, "COMPLETING")
	n.AllocCpus, n.AllocMemory, n.AllocIdleCpus, n.TresUsed = 0, 0, n.Cpus, ""
	c.evictJobs(n.Name)
}

func resumeNode(n *api.V0044Node) {
	dropStates(n, "DRAIN", "FAIL", "NOT_RESPONDING", "REBOOT_REQUESTED", "POWERING_DOWN", "INVALID_REG")
	if hasState(n, "DOWN", "FUTURE") {
		setBaseState(n, "IDLE")
	}
}

// settleNode drops the reason and the timer of a node that is in service.
func settleNode(n *api.V0044Node) {
	if !outOfService(n) && !hasState(n, "POWER_DOWN", "POWER_UP") {
		n.Reason, n.ReasonSetByUser, n.ReasonChangedAt, n.ResumeAfter = "", "", api.Uint64(0), api.Uint64(0)
	}
}

// resumeDue returns to service the nodes whose resume_after has passed.
func (t *nodeTable) resumeDue() {
	now := time.Now().Unix()
	if t.nextResume == 0 || now <= t.nextResume {
		return
	}
	t.nextResume = 0
	for _, n := range t.rows {
		if at := n.ResumeAfter.Number; at > 0 && at < now {
			resumeNode(n)
			settleNode(n)
			n.ResumeAfter = api.Uint64(0)
		}
		t.touch(n)
	}
}
