package apply

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/types"
)

// roles is who coordinates an account. Names are sorted and in lower case.
type roles struct {
	flagged bool
	direct  []string
	// doubtful have been the account's users under UsersAreCoords. slurmdbd may show
	// them as direct coordinators at any time, and goes on doing so until it is told to stop.
	doubtful []string
	// hidden have a direct role that only the user's record shows. sacctmgr grants it under the account's
	// name in lower case, and where that is not its spelling, the REST API can neither see nor remove it.
	hidden []string
	// renew means that the flag has missed one of the associations.
	renew bool
}

func (p *planner) readRoles() {
	p.roles = map[string]*roles{}
	for _, name := range p.accounts.order {
		p.roles[name] = &roles{}
	}
	for name, a := range p.accounts.stored {
		p.roles[name] = &roles{direct: accounting.Coordinators(&a.V0044Account)}
		p.setFlag(name, slices.Contains(a.Flags, usersAreCoords) || p.tree.hasFlag(name, true))
	}
	for _, user := range p.users.storedNames() {
		for _, role := range p.users.stored[user].Coordinators {
			if a := p.accounts.stored[fold(role.Name)]; a != nil && deref(role.Direct) && *a.Name != *role.Name {
				r := p.roles[fold(role.Name)]
				r.hidden = append(r.hidden, except([]string{user}, r.direct)...)
			}
		}
	}
}

func (p *planner) setFlag(account string, on bool) {
	r := p.roles[account]
	if r.flagged = on; on {
		r.doubtful = p.tree.members(account)
	}
}

func (r *roles) has(user string) bool {
	return slices.Contains(r.direct, user) || slices.Contains(r.hidden, user)
}

// derives reports whether Slurm would list user as a coordinator of account even without a direct role.
func (p *planner) derives(user, account string) bool {
	if !slices.ContainsFunc(p.tree.ofAccount[account], func(n *node) bool { return n.exists }) {
		return false
	}
	for other, r := range p.roles {
		if holds := p.flagGrants(user, other) || other != account && r.has(user); !holds {
			continue
		}
		// Slurm looks for the name in the lineage with LIKE. Root is in none.
		below := accounting.Like("%/" + other + "/%")
		if other == account || slices.ContainsFunc(p.tree.ofAccount[account], func(n *node) bool { return n.exists && below(n.lineage()) }) {
			return true
		}
	}
	return false
}

// reachable splits the desired coordinators into those that Slurm would take now, and those that it derives.
func (p *planner) reachable(a *types.V0044Account) (direct, derived []string) {
	name := fold(a.Name)
	for _, user := range except(accounting.Coordinators(&a.V0044Account), p.roles[name].hidden) {
		if slices.Contains(p.roles[name].direct, user) || !p.derives(user, name) {
			direct = append(direct, user)
		} else {
			derived = append(derived, user)
		}
	}
	return direct, derived
}

// planCoordinators adds to an account's patch the coordinators that can be set before any association changes.
func (p *planner) planCoordinators(a *types.V0044Account, patch *api.V0044Account) []Change {
	for _, user := range accounting.Coordinators(&a.V0044Account) {
		p.refuse(a, p.users.needed("coordinators", user))
	}
	r := p.roles[fold(a.Name)]
	direct, _ := p.reachable(a)
	if except(direct, r.direct) == nil && except(except(r.direct, direct), r.doubtful) == nil {
		return nil
	}
	change := Change{Field: "coordinators", Old: listText(r.direct), New: listText(direct)}
	r.direct, patch.Coordinators = direct, accounting.CoordList(direct)
	return []Change{change}
}

// planLateCoordinators settles the roles that were hidden behind derived ones, which the plan has since ended.
func (p *planner) planLateCoordinators() {
	for _, name := range p.accounts.order {
		r := p.roles[name]
		ended := slices.DeleteFunc(slices.Clone(r.doubtful), func(user string) bool { return r.flagged && p.tree.isMember(user, name) })
		if len(ended) > 0 {
			// Those who should stay get a role that is certain in the second round.
			wanted := accounting.Coordinators(&p.accounts.desired[name].V0044Account)
			kept := slices.DeleteFunc(except(wanted, ended), func(user string) bool { return !slices.Contains(r.direct, user) })
			p.setCoordinators(name, slices.Concat(kept, ended), kept)
		}
	}
	for _, name := range p.accounts.order {
		a := p.accounts.desired[name]
		direct, derived := p.reachable(a)
		if r := p.roles[name]; except(direct, r.direct) != nil {
			p.setCoordinators(name, r.direct, direct)
		}
		for _, user := range derived {
			p.note(a, "coordinators", "%q coordinates it through an account above or UsersAreCoords, and Slurm adds no direct role beside that", user)
		}
		for _, user := range except(p.roles[name].hidden, accounting.Coordinators(&a.V0044Account)) {
			p.note(a, "coordinators", "%q stays one, since sacctmgr granted that under another letter case; only sacctmgr can remove it", user)
		}
	}
}

func (p *planner) setCoordinators(account string, old, direct []string) {
	request := api.V0044Account{Name: p.accounts.desired[account].Name, Coordinators: accounting.CoordList(direct)}
	p.add(Update, &types.V0044Account{V0044Account: request}, []Change{{Field: "coordinators", Old: listText(old), New: listText(direct)}})
	p.roles[account].direct = direct
}

// except returns the names that are not among others, whatever their letter case.
func except(names, others []string) (rest []string) {
	for _, name := range names {
		if !containsName(others, name) {
			rest = append(rest, name)
		}
	}
	return rest
}

func containsName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func sameNames(a, b []string) bool {
	return slices.Equal(a, b) || except(a, b) == nil && except(b, a) == nil
}
