package apply

import (
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// resolveTree gives each desired association its parent, and puts parents first.
func (p *planner) resolveTree() {
	for _, n := range p.tree.desired {
		n.goal.parent = p.parentOf(n)
	}
	var loops [][]*node
	p.tree.all, loops = dependenciesFirst(slices.Concat(p.tree.desired, p.tree.all), func(n *node) []*node {
		if n.goal.parent == nil {
			return nil
		}
		return []*node{n.goal.parent}
	})
	for _, loop := range loops {
		names := make([]string, len(loop))
		for i, n := range loop {
			names[i] = n.account
		}
		p.refuse(loop[0].have, slurmerr.Invalid("parent_account", "makes a loop: %s", strings.Join(names, " -> ")))
		loop[0].goal.parent = nil
	}
}

func (p *planner) parentOf(n *node) *node {
	a := &n.desired.V0044Assoc
	if root := p.tree.byKey[n.parent(accounting.Root)]; root == nil || !root.exists {
		p.refuse(n.desired, slurmerr.Invalid("cluster", "there is no cluster %q", *a.Cluster))
		return nil
	}
	if accounting.IsRoot(a) {
		return nil
	}
	parent := p.tree.byKey[n.parent(accounting.ParentName(a))]
	if parent == nil {
		p.refuse(n.desired, slurmerr.Invalid(n.parentPath(), "there is no association %q", types.AssociationKey(*a.Cluster, accounting.ParentName(a), "", "")))
	}
	return parent
}

func (n *node) parentPath() string {
	if n.user != "" {
		return "account"
	}
	return "parent_account"
}

// rooted reports whether n's goal leads up to root, as it does unless a mistake has been reported.
func (n *node) rooted() bool {
	if n.goal.parent == nil {
		return n.exists && accounting.IsRoot(&n.have.V0044Assoc)
	}
	return n.goal.parent.rooted()
}

// resolveAssociations works out what each association should become, and checks it.
func (p *planner) resolveAssociations() {
	for _, n := range p.tree.all {
		if n.desired != nil {
			p.checkReferences(n)
			p.resolveSettings(n)
			p.resolveAccess(n)
		}
		if !n.pruned && n.rooted() {
			p.checkAccess(n)
		}
	}
}

func (p *planner) checkReferences(n *node) {
	a := n.desired
	if !n.exists {
		p.refuse(a, p.accounts.needed("account", *a.Account))
		if n.user != "" {
			p.refuse(a, p.users.needed("user", *a.User))
		}
	}
	for _, name := range except(a.Qos, n.now.qos) {
		if _, found := p.qos.final(name); !found {
			p.refuse(a, p.qos.needed("qos", name))
		}
	}
	// A stored default may name a QoS that has been deleted.
	if name := deref(a.Default.Qos); name != "" && !strings.EqualFold(name, n.now.defaultQos) {
		if _, found := p.qos.final(name); !found {
			p.refuse(a, p.qos.needed("default.qos", name))
		}
	}
}

// blank has no parent, as root's. It is shared, and only copied.
var blank = accounting.NewAssociation("", accounting.Root, "", "")

// resolveSettings is quick for an association that is as desired, since most are.
func (p *planner) resolveSettings(n *node) {
	have, want := &n.have.V0044Assoc, new(*blank)
	field.Merge(want, &n.desired.V0044Assoc)
	want.Cluster, want.Account, want.User, want.Partition, want.Id, want.Lineage, want.Accounting = nil, nil, nil, nil, nil, nil, nil
	want.Qos, want.Default.Qos = nil, nil
	// These two stay where they make no sense, for AssociationPatch to refuse.
	if n.user != "" {
		want.IsDefault = nil
	} else if n.account != accounting.Root {
		want.ParentAccount = nil
	}
	if len(want.Flags) == 0 {
		want.Flags = nil
	}
	if field.DropEqual(have, want); n.exists && want.Comment != nil {
		p.note(n.have, "comment", "stays %q, since the REST API sets it only on creation; sacctmgr can change it", deref(have.Comment))
		want.Comment = nil
	}
	if n.exists && len(field.Set(want)) == 0 || p.refuse(n.desired, field.Validate(want)) {
		return
	}
	want = want.DeepCopy()
	p.refuse(n.desired, accounting.AssociationPatch(have, want)...)
	p.refuse(n.desired, accounting.ResolveTres(want, p.tres)...)
	if len(field.Set(want)) > 0 {
		n.settings = want
	}
}

// resolveAccess sets the goal's QoS. n's parent has its own by now.
func (p *planner) resolveAccess(n *node) {
	want, above := n.desired.Qos, n.goal.parent.accessAtGoal()
	n.goal.defaultQos = deref(n.desired.Default.Qos)
	switch {
	case want != nil && n.now.edited() && sameNames(want, n.accessNow().qos) && sameNames(above.qos, n.now.parent.accessNow().qos):
		return
	case len(want) > 0:
	case n.user == "" && n.account == accounting.Root:
		want = []string{accounting.NormalQos}
		p.refuse(n.desired, p.qos.needed("qos", accounting.NormalQos))
	case len(n.now.qos) == 0 && !n.now.edited():
		return
	case len(above.qos) == 0 && n.rooted():
		p.refuse(n.desired, conflict("it would inherit no QoS at all, and the REST API cannot empty its list"))
	default:
		// Deleting and creating it would do, but would also cancel its jobs.
		want = above.qos
		p.note(n.have, "qos", "the REST API cannot make it inherit again, so each apply copies the parent's list; sacctmgr can, with qos=''")
	}
	n.goal.qos, n.goal.plus, n.goal.minus = want, nil, nil
}

// checkAccess refuses a default QoS that would be out of reach, unless it is already and nothing here changes.
func (p *planner) checkAccess(n *node) {
	final := n.accessAtGoal()
	if final.valid() || n.exists && n.settings == nil && n.now.equal(n.goal) && !n.accessNow().valid() {
		return
	}
	// A mistake that is only inherited has been reported above.
	if parent := n.goal.parent; parent == nil || !parent.accessAtGoal().equal(final) || parent.exists && !parent.accessNow().valid() {
		p.refuse(n.have, slurmerr.Invalid("default.qos", "%q, its own or inherited, would not be among its QoS %s", final.defaultQos, listText(final.qos)))
	}
}
