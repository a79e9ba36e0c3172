package apply

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/types"
)

// planAssociations takes the tree from where it is to its goal: accounts from the top down, users, defaults, deletes.
func (p *planner) planAssociations() {
	for _, users := range []bool{false, true} {
		for _, n := range p.tree.all {
			if n.desired != nil && users == (n.user != "") && !n.arrived() {
				p.move(n, n.goal, false)
			}
		}
	}
	p.planDefaults()
	for _, n := range p.planDeletes(p.prunedNodes()) {
		p.refuse(n.have, p.whyKept(n))
	}
}

func (n *node) arrived() bool { return n.exists && n.settings == nil && n.now.equal(n.goal) }

// move plans the write that puts n at a place, after any that it needs below.
func (p *planner) move(n *node, to place, interim bool) {
	next := to.under(to.parent.accessNow())
	if current := n.accessNow(); !interim && !current.valid() && len(current.qos) > 0 && strandsBelow(n, n, next) {
		// Those below can shelter under n's default only once that is sound, as it is not after its QoS was deleted.
		mended := n.now
		mended.defaultQos = current.qos[0]
		p.move(n, mended, true)
	}
	p.makeRoom(n, n, next)
	patch := &api.V0044Assoc{}
	if !interim && n.settings != nil {
		patch, n.settings = n.settings, nil
	}
	have := n.have.V0044Assoc
	have.Qos, have.Default.Qos = append([]string{}, n.now.qos...), &n.now.defaultQos
	if !sameNames(n.now.qos, to.qos) {
		patch.Qos = to.qos
	}
	if !strings.EqualFold(n.now.defaultQos, to.defaultQos) {
		patch.Default.Qos = &to.defaultQos
	}
	if n.user == "" && to.parent != n.now.parent {
		patch.ParentAccount = to.parent.have.Account
	}
	changes := diff(&have, patch)
	if i := slices.IndexFunc(changes, func(c Change) bool { return c.Field == "qos" }); i >= 0 && n.exists && len(n.now.qos) == 0 {
		changes[i].Old = "inherited " + listText(n.accessNow().qos)
	}
	action := Update
	if !n.exists {
		action, changes = Create, append(changes, p.defaultOnCreation(n, patch)...)
	}
	step := p.add(action, n.request(patch), changes)
	step.Interim = interim
	if patch.ParentAccount != nil && n.hasSubaccounts() {
		step.need = apiversion.MoveNestedAccount
	}
	if to.parent == n.now.parent {
		n.moveTo(to)
		return
	}
	p.upset(n)
	n.exists = true
	n.moveTo(to)
	p.upset(n)
}

// request returns patch with n's key.
func (n *node) request(patch *api.V0044Assoc) *types.V0044Association {
	patch.Cluster, patch.Account, patch.User, patch.Partition = n.have.Cluster, n.have.Account, n.have.User, n.have.Partition
	return &types.V0044Association{V0044Assoc: *patch}
}

// makeRoom plans what must change below n before a write to top puts the access next in force at n.
func (p *planner) makeRoom(top, n *node, next access) {
	if n != top && next.equal(n.accessNow()) {
		return
	}
	for _, child := range slices.Clone(n.children) {
		if !strands(top, child, next) {
			continue
		}
		if child.desired != nil && canArriveBefore(top, child, next) {
			p.move(child, child.goal, false)
			continue
		}
		if breaks(top, child, next) {
			p.shelter(top, child, next)
		}
		p.makeRoom(top, child, child.now.under(next))
	}
}

// breaks reports whether a write to top is refused because of n, when it puts the access above in force at n's parent.
// Slurm checks top's own users, and the client checks the rest, but lets be what is broken already.
func breaks(top, n *node, above access) bool {
	return !n.now.under(above).valid() && (n.now.parent == top && n.user != "" || n.accessNow().valid())
}

// strands is breaks for n and all below it.
func strands(top, n *node, above access) bool {
	return breaks(top, n, above) || strandsBelow(top, n, n.now.under(above))
}

func strandsBelow(top, n *node, next access) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return strands(top, child, next) })
}

// canArriveBefore reports whether n can go to its goal at once, and is then out of the way of a write to top.
func canArriveBefore(top, n *node, above access) bool {
	to := n.goal
	leaves := to.parent != n.now.parent
	if leaves && (!to.parent.exists || to.parent.within(top)) {
		return false
	}
	meanwhile, then := to.under(to.parent.accessNow()), to.under(above)
	return meanwhile.valid() && !strandsBelow(n, n, meanwhile) && (leaves || then.valid() && !strandsBelow(top, n, then))
}

// shelter gives n, for the time being, a default QoS that is within its reach before and after a write to top.
func (p *planner) shelter(top, n *node, above access) {
	if n.desired == nil && !n.pruned {
		p.refuse(top.have, conflict("Slurm refuses the change while the default QoS %q of association %s is out of its reach; describe that one too",
			n.now.under(above).defaultQos, n.have.GetKey()))
		return
	}
	current, to := n.accessNow(), n.now
	for _, to.defaultQos = range slices.Concat([]string{n.goal.defaultQos, current.defaultQos, ""}, current.qos) {
		if to.under(n.now.parent.accessNow()).valid() && to.under(above).valid() {
			p.move(n, to, true)
			return
		}
	}
	p.refuse(top.have, conflict("association %s has no default QoS that is within its reach both before and after; repair it with sacctmgr", n.have.GetKey()))
}
