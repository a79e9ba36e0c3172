package apply

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/types"
)

// tree holds every association that is stored or desired.
type tree struct {
	byKey map[nodeKey]*node
	// desired is in the order given. all starts in Slurm's order; resolveTree puts each after the parent that it will have.
	desired, all []*node
	// ofAccount holds an account's own associations, and ofUser a user's, in every cluster.
	ofAccount, ofUser map[string][]*node
}

// nodeKey is in lower case.
type nodeKey struct{ cluster, account, user, partition string }

func keyOf(a *api.V0044Assoc) nodeKey {
	return nodeKey{fold(a.Cluster), fold(a.Account), fold(a.User), fold(a.Partition)}
}

func (k nodeKey) parent(account string) nodeKey {
	return nodeKey{cluster: k.cluster, account: strings.ToLower(account)}
}

// node is one association.
type node struct {
	nodeKey
	// have is the stored association, or a blank one.
	have    *types.V0044Association
	desired *types.V0044Association
	// position is the index in the tree's desired.
	position int
	// settings is the patch, not yet planned, for what bears on no other association.
	settings *api.V0044Assoc
	// now is the place after the steps planned so far, and goal that after all.
	now, goal place
	// children are those whose parent it is now.
	children []*node

	exists, isDefault   bool
	pruned, wantDefault bool
}

// place is the part of an association whose changes must be ordered: Slurm refuses a write
// that leaves a default QoS outside the QoS in force, and both are inherited.
type place struct {
	parent *node
	access
	// plus and minus are what sacctmgr's qos+= and qos-= have done to an inherited list.
	plus, minus []string
}

// access is a list of QoS with its default. Either is inherited if it is empty.
type access struct {
	qos        []string
	defaultQos string
}

func (a access) valid() bool { return a.defaultQos == "" || containsName(a.qos, a.defaultQos) }

func (a access) equal(b access) bool {
	return strings.EqualFold(a.defaultQos, b.defaultQos) && sameNames(a.qos, b.qos)
}

func (pl place) edited() bool { return len(pl.plus)+len(pl.minus) > 0 }

func (pl place) equal(other place) bool {
	return pl.parent == other.parent && pl.access.equal(other.access) && pl.edited() == other.edited()
}

// under returns the access in force at a place, given that at its parent.
func (pl place) under(parent access) access {
	a := access{pl.qos, cmp.Or(pl.defaultQos, parent.defaultQos)}
	if pl.edited() {
		a.qos = append(except(parent.qos, pl.minus), except(pl.plus, parent.qos)...)
	} else if len(a.qos) == 0 {
		a.qos = parent.qos
	}
	return a
}

// accessNow returns the access in force. A nil node, which is root's parent, has none.
func (n *node) accessNow() access {
	if n == nil {
		return access{}
	}
	return n.now.under(n.now.parent.accessNow())
}

func (n *node) accessAtGoal() access {
	if n == nil {
		return access{}
	}
	return n.goal.under(n.goal.parent.accessAtGoal())
}

// lineage returns Slurm's path to where n is now, or to where it will be created.
func (n *node) lineage() string {
	parent := n.now.parent
	if !n.exists {
		parent = n.goal.parent
	}
	if parent == nil {
		return "/"
	}
	return accounting.Lineage(parent.lineage(), &n.have.V0044Assoc)
}

// within reports whether n is now top, or lies below it.
func (n *node) within(top *node) bool { return n != nil && (n == top || n.now.parent.within(top)) }

func (n *node) hasSubaccounts() bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return child.user == "" })
}

// moveTo puts n at a place. A place without a parent takes it out of the tree.
func (n *node) moveTo(to place) {
	if from := n.now.parent; from != to.parent {
		if from != nil {
			from.children = slices.DeleteFunc(from.children, func(child *node) bool { return child == n })
		}
		if to.parent != nil {
			to.parent.children = append(to.parent.children, n)
		}
	}
	n.now = to
}

// newTree takes each association's own settings, and those in force.
func newTree(own, inForce []types.V0044Association) tree {
	t := tree{byKey: make(map[nodeKey]*node, len(own)), ofAccount: map[string][]*node{}, ofUser: map[string][]*node{}}
	for i := range own {
		n := t.insert(&own[i])
		n.exists, n.isDefault = true, deref(own[i].IsDefault)
	}
	shown := make(map[*node][]string, len(inForce))
	for i := range inForce {
		if n := t.byKey[keyOf(&inForce[i].V0044Assoc)]; n != nil {
			shown[n] = inForce[i].Qos
		}
	}
	for _, n := range t.all {
		at := place{access: access{n.have.Qos, deref(n.have.Default.Qos)}}
		// The second test keeps a loop out, should the database hold one.
		if parent := t.byKey[n.parent(accounting.ParentName(&n.have.V0044Assoc))]; !parent.within(n) {
			at.parent = parent
		}
		// Edits to an inherited list show only as a difference from the parent's.
		if mine, theirs := shown[n], shown[at.parent]; len(at.qos) == 0 && mine != nil && theirs != nil && !sameNames(mine, theirs) {
			at.plus, at.minus = except(mine, theirs), except(theirs, mine)
		}
		n.moveTo(at)
		n.goal = at
	}
	return t
}

func (t *tree) insert(have *types.V0044Association) *node {
	n := &node{nodeKey: keyOf(&have.V0044Assoc), have: have}
	t.byKey[n.nodeKey], t.all = n, append(t.all, n)
	if n.user == "" {
		t.ofAccount[n.account] = append(t.ofAccount[n.account], n)
	} else {
		t.ofUser[n.user] = append(t.ofUser[n.user], n)
	}
	return n
}

// want registers a desired association.
func (t *tree) want(a *types.V0044Association) error {
	if err := accounting.CheckAssociationKey(&a.V0044Assoc); err != nil {
		return err
	}
	n := t.byKey[keyOf(&a.V0044Assoc)]
	if n == nil {
		n = t.insert(&types.V0044Association{V0044Assoc: *accounting.NewAssociation(*a.Cluster, *a.Account, deref(a.User), deref(a.Partition))})
	} else if n.desired != nil {
		return errTwice
	}
	n.desired, n.position, t.desired = a, len(t.desired), append(t.desired, n)
	return nil
}

func (t *tree) isMember(user, account string) bool {
	return slices.ContainsFunc(t.ofUser[user], func(n *node) bool { return n.exists && n.account == account })
}
