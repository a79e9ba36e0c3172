package apply

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// peers returns the associations of n's user in n's cluster, n among them. One account among them is the default.
func (t *tree) peers(n *node) []*node {
	return slices.DeleteFunc(slices.Clone(t.ofUser[n.user]), func(other *node) bool { return other.cluster != n.cluster })
}

// says reports whether n is desired with is_default set to value.
func (n *node) says(value bool) bool {
	return n.desired != nil && n.desired.IsDefault != nil && *n.desired.IsDefault == value
}

// chooseDefaults marks the associations that must be their user's default.
func (p *planner) chooseDefaults() {
	seen, honoured := map[nodeKey]bool{}, map[string]bool{}
	for _, n := range p.tree.all {
		key := nodeKey{cluster: n.cluster, user: n.user}
		if n.user == "" || seen[key] {
			continue
		}
		seen[key] = true
		named := fold(deref(p.users.desired[n.user]).Default.Account)
		if p.chooseDefault(p.tree.peers(n), named) == named {
			honoured[n.user] = true
		}
	}
	for _, name := range p.users.order {
		if u := p.users.desired[name]; deref(u.Default.Account) != "" && !honoured[name] {
			p.refuse(u, slurmerr.Invalid("default.account", "the user would have no association with %q, or is_default picks another", *u.Default.Account))
		}
	}
}

// chooseDefault decides for one user in one cluster, and returns the account. is_default comes first, then the
// account that the user names, then the present default, and last the first association that is described.
func (p *planner) chooseDefault(peers []*node, named string) string {
	losesDefault := slices.ContainsFunc(peers, func(n *node) bool { return n.pruned && n.isDefault })
	peers = slices.DeleteFunc(peers, func(n *node) bool { return n.pruned })
	if marked := firstOf(peers, func(n *node) bool { return n.says(true) }); marked != nil {
		for _, n := range peers {
			if n.wantDefault = n.says(true); n.wantDefault && n.account != marked.account {
				p.refuse(n.have, slurmerr.Invalid("is_default", "association %s is the user's default too", marked.have.GetKey()))
			}
		}
		return marked.account
	}
	isNew := !slices.ContainsFunc(peers, func(n *node) bool { return n.exists })
	chosen := firstOf(peers,
		func(n *node) bool { return n.account == named && n.isDefault },
		func(n *node) bool { return n.account == named && !n.says(false) && n.partition == "" },
		func(n *node) bool { return n.account == named },
		func(n *node) bool { return n.isDefault && !n.says(false) })
	if chosen == nil && (losesDefault || isNew || slices.ContainsFunc(peers, func(n *node) bool { return n.isDefault })) {
		chosen = p.firstDescribed(peers)
	}
	if chosen == nil {
		return ""
	}
	chosen.wantDefault = true
	return chosen.account
}

func (p *planner) firstDescribed(peers []*node) *node {
	peers = slices.DeleteFunc(slices.Clone(peers), func(n *node) bool { return n.desired == nil })
	slices.SortFunc(peers, func(a, b *node) int { return a.position - b.position })
	return firstOf(peers, func(n *node) bool { return !n.says(false) }, func(n *node) bool { return n.isDefault }, func(*node) bool { return true })
}

// firstOf returns the first node that passes the earliest test that any passes, or nil.
func firstOf(nodes []*node, tests ...func(*node) bool) *node {
	for _, test := range tests {
		if i := slices.IndexFunc(nodes, test); i >= 0 {
			return nodes[i]
		}
	}
	return nil
}

var becomesDefault = []Change{{Field: "is_default", Old: "false", New: "true"}}

// defaultOnCreation makes a new association the default if it should be. Slurm does so unasked with a user's first.
func (p *planner) defaultOnCreation(n *node, patch *api.V0044Assoc) []Change {
	if n.user == "" {
		return nil
	}
	n.isDefault = !slices.ContainsFunc(p.tree.peers(n), func(other *node) bool { return other.isDefault })
	if !n.wantDefault {
		return nil
	}
	if !n.isDefault {
		patch.IsDefault = new(true)
		p.tree.makeDefault(n)
	}
	return becomesDefault
}

func (p *planner) planDefaults() {
	for _, n := range p.tree.all {
		if n.wantDefault && !n.isDefault {
			p.promote(n)
		}
	}
	for _, n := range p.tree.desired {
		if n.isDefault && n.says(false) {
			p.note(n.have, "is_default", "stays true, since Slurm clears it only when an association with another account becomes the default")
		}
	}
}

func (p *planner) promote(n *node) {
	p.add(Update, n.request(&api.V0044Assoc{IsDefault: new(true)}), slices.Clone(becomesDefault)).Interim = !n.wantDefault
	p.tree.makeDefault(n)
}

// makeDefault leaves the user's other associations with the same account as they are, as Slurm does.
func (t *tree) makeDefault(n *node) {
	for _, other := range t.peers(n) {
		other.isDefault = other == n || other.isDefault && other.account == n.account
	}
}
