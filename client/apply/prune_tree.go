package apply

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
)

// narrowestFirst orders lineages so that none comes before one that it matches. Slurm
// reads a lineage as a pattern for all below it, in which "_" is any character.
func narrowestFirst(a, b string) int {
	return cmp.Or(len(b)-len(a), strings.Count(a, "_")-strings.Count(b, "_"))
}

// prunedNodes returns those that are yet to go. It brings every lineage up to date for the deletes.
func (p *planner) prunedNodes() []*node {
	nodes := slices.DeleteFunc(slices.Clone(p.tree.all), func(n *node) bool { return !n.pruned || !n.exists })
	if len(nodes)+len(p.users.pruned)+len(p.accounts.pruned) > 0 {
		for _, n := range p.tree.all {
			n.have.Lineage = new(n.lineage())
		}
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return narrowestFirst(*a.have.Lineage, *b.have.Lineage) })
	return nodes
}

// takenWith returns another association, among those that pass the test, that Slurm would delete along with n.
func (t *tree) takenWith(n *node, test func(*node) bool) *node {
	candidates := n.children
	if accounting.Overreaches(&n.have.V0044Assoc) {
		candidates = t.all
	} else if n.user != "" {
		candidates = t.ofUser[n.user]
	}
	taken := accounting.DeletedWith(&n.have.V0044Assoc)
	return firstOf(candidates, func(other *node) bool { return other != n && test(other) && taken(&other.have.V0044Assoc) })
}

// planEarlyDeletes removes what could no longer be deleted once the new associations exist. That is so when
// bio_lab becomes bio-lab, or a user's association gains a partition. It returns the records that are yet to go.
func (p *planner) planEarlyDeletes() (late []record) {
	nodes, isNew := p.prunedNodes(), func(n *node) bool { return !n.exists && n.desired != nil }
	var early []record
	var takers []func(*api.V0044Assoc) bool
	for _, n := range nodes {
		if p.tree.takenWith(n, isNew) != nil {
			takers = append(takers, accounting.DeletedWith(&n.have.V0044Assoc))
		}
	}
	for _, r := range p.prunedRecords() {
		if p.tree.takenBy(r, isNew) != nil {
			early, takers = append(early, r), append(takers, r.takes)
		} else {
			late = append(late, r)
		}
	}
	p.planDeletes(slices.DeleteFunc(nodes, func(n *node) bool {
		return !slices.ContainsFunc(takers, func(takes func(*api.V0044Assoc) bool) bool { return takes(&n.have.V0044Assoc) })
	}))
	return append(late, p.planRecordDeletes(early)...)
}

// planDeletes removes the associations one at a time, so that none takes another along. It returns those that it cannot.
func (p *planner) planDeletes(nodes []*node) []*node {
	promoted := map[*node]bool{}
	for stuck := false; len(nodes) > 0; {
		steps := len(p.steps)
		for _, n := range nodes {
			switch {
			case p.tree.takenWith(n, existing) != nil:
			case !p.tree.isLastDefault(n):
				p.add(Delete, n.request(&api.V0044Assoc{}), nil)
				p.upset(n)
				n.exists, n.isDefault = false, false
				n.moveTo(place{})
			case stuck:
				p.passDefaultOn(n, promoted)
			}
		}
		nodes = slices.DeleteFunc(nodes, func(n *node) bool { return !n.exists })
		if stuck && steps == len(p.steps) {
			break
		}
		stuck = steps == len(p.steps)
	}
	return nodes
}

func existing(n *node) bool { return n.exists }

// isLastDefault reports whether deleting n would leave its user with associations but no default, which Slurm refuses.
func (t *tree) isLastDefault(n *node) bool {
	if !n.isDefault {
		return false
	}
	others := slices.DeleteFunc(t.peers(n), func(other *node) bool { return other == n || !other.exists })
	return len(others) > 0 && !slices.ContainsFunc(others, func(other *node) bool { return other.isDefault })
}

func (p *planner) passDefaultOn(n *node, promoted map[*node]bool) {
	others := slices.DeleteFunc(p.tree.peers(n), func(other *node) bool { return other == n || !other.exists || promoted[other] })
	heir := firstOf(others,
		func(other *node) bool { return other.wantDefault },
		func(other *node) bool { return other.desired != nil },
		func(other *node) bool { return other.pruned })
	if heir != nil {
		promoted[heir] = true
		p.promote(heir)
	}
}

func (p *planner) whyKept(n *node) error {
	other := p.tree.takenWith(n, existing)
	switch {
	case other == nil:
		return conflict("it cannot be pruned while it is the default of a user who has other associations; give the user a default.account")
	case other.pruned:
		return nil // which has its own reason
	case accounting.Within(&other.have.V0044Assoc, &n.have.V0044Assoc):
		return conflict("it cannot be pruned, because Slurm would also delete association %s; describe both, or neither", other.have.GetKey())
	}
	return accounting.Bystander(other.have)
}
