package apply

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

// flagFallsShort reports whether UsersAreCoords has missed one of an account's associations, as it does with any
// that is added later, or one of its users: slurmdbd drops their role along with any one of their associations.
func (p *planner) flagFallsShort(account string) bool {
	members := p.roles[account].doubtful
	var short func(*node) bool
	short = func(n *node) bool {
		a := p.accounts.stored[n.account]
		if n.user != "" || a == nil {
			return false
		}
		listed := make(map[string]bool, len(a.Coordinators))
		for _, coordinator := range a.Coordinators {
			listed[fold(coordinator.Name)] = true
		}
		return slices.ContainsFunc(members, func(user string) bool { return !listed[user] }) || slices.ContainsFunc(n.children, short)
	}
	return slices.ContainsFunc(p.tree.ofAccount[account], func(n *node) bool {
		return n.exists && (!slices.Contains(n.have.Flags, api.V0044AssocFlagsUsersAreCoords) || short(n))
	})
}

// losesRoles records that deleting n may end roles that UsersAreCoords still gives: its user's
// from the accounts above, or everyone's on its account, which may remain in another cluster.
func (p *planner) losesRoles(n *node) {
	for _, start := range p.tree.ofAccount[n.account] {
		for above := start; above != nil && above.exists; above = above.now.parent {
			switch r := p.roles[above.account]; {
			case r == nil || !r.flagged:
			case n.user != "":
				r.dropped = append(r.dropped, n.user)
			case start != n:
				r.renew = true
			}
		}
	}
}

// planFlagRenewals turns UsersAreCoords off and on where it falls short, since only a change makes Slurm spread it.
func (p *planner) planFlagRenewals() {
	for _, name := range p.accounts.order {
		r := p.roles[name]
		if !r.renew && !slices.ContainsFunc(r.dropped, func(user string) bool { return p.tree.isMember(user, name) }) {
			continue
		}
		off, on := &types.V0044Account{}, &types.V0044Account{}
		off.Flags, on.Flags = []api.V0044AccountFlags{}, []api.V0044AccountFlags{usersAreCoords}
		off.Name, on.Name = p.accounts.desired[name].Name, p.accounts.desired[name].Name
		p.add(Update, off, diff(&on.V0044Account, &off.V0044Account)).Interim = true
		p.add(Update, on, diff(&off.V0044Account, &on.V0044Account))
	}
}
