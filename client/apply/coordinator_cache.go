package apply

import (
	"maps"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/types"
)

// slurmdbd works out who coordinates what only when it reads a user's roles anew. In between it
// patches its cache, and gets that wrong in many ways when associations come, go or move. Granting a user
// any role makes it read them anew, so a plan that may have upset the cache ends with that.

// suspectUsers records the users whose roles are wrong already, at and below an account with the flag.
func (p *planner) suspectUsers(account string) {
	for _, top := range p.tree.ofAccount[account] {
		top.eachAccount(func(n *node) {
			listed := map[string]bool{}
			for _, coordinator := range deref(p.accounts.stored[n.account]).Coordinators {
				user := fold(coordinator.Name)
				if listed[user] = true; !deref(coordinator.Direct) && p.tree.isMember(user, n.account) && !p.derives(user, n.account) {
					p.suspects[user] = true
				}
			}
			for _, user := range p.roles[account].doubtful {
				p.suspects[user] = p.suspects[user] || !listed[user]
			}
		})
	}
}

func (n *node) eachAccount(visit func(*node)) {
	if n.exists && n.user == "" {
		visit(n)
		for _, child := range n.children {
			child.eachAccount(visit)
		}
	}
}

// upset records whose roles may go wrong because n comes to where it is now, or leaves it.
func (p *planner) upset(n *node) {
	visit := func(related *node) {
		if r := p.roles[related.account]; r != nil && r.flagged && n.user != "" {
			p.suspects[n.user] = true
		} else if r != nil && r.flagged {
			p.suspectMembers(related.account)
		}
	}
	for _, start := range p.tree.ofAccount[n.account] {
		for above := start; above != nil && above.exists; above = above.now.parent {
			visit(above)
		}
	}
	n.eachAccount(visit)
	// Even without the flag, a move takes the roles from above away from the account, but not from the accounts below it.
	if n.hasSubaccounts() {
		for above := n.now.parent; above != nil; above = above.now.parent {
			for _, user := range deref(p.roles[above.account]).direct {
				p.suspects[user] = true
			}
		}
	}
}

func (p *planner) suspectMembers(account string) {
	for _, user := range append(p.tree.members(account), p.widened(account)...) {
		p.suspects[user] = true
	}
}

// members returns the users that an account has now, sorted.
func (t *tree) members(account string) (users []string) {
	for _, n := range t.ofAccount[account] {
		for _, child := range n.children {
			if child.user != "" {
				users = append(users, child.user)
			}
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}

// hasFlag reports whether one of an account's stored associations has UsersAreCoords on, or off, whatever the account says.
func (t *tree) hasFlag(account string, on bool) bool {
	return slices.ContainsFunc(t.ofAccount[account], func(n *node) bool {
		return n.exists && n.flagged() == on
	})
}

func (n *node) flagged() bool {
	return slices.Contains(n.have.Flags, api.V0044AssocFlagsUsersAreCoords)
}

// planFlagRenewals turns UsersAreCoords off and on where it has missed an association, since only a change makes Slurm spread it.
func (p *planner) planFlagRenewals() {
	for _, name := range p.accounts.order {
		if !p.roles[name].renew {
			continue
		}
		p.switchFlag(name, false).Interim = true
		p.switchFlag(name, true)
	}
}

// switchFlag adds a step that only turns UsersAreCoords on or off.
func (p *planner) switchFlag(account string, on bool) *Step {
	name := p.accounts.desired[account].Name
	from, to := api.V0044Account{Name: name, Flags: []api.V0044AccountFlags{usersAreCoords}}, api.V0044Account{Name: name, Flags: []api.V0044AccountFlags{}}
	if on {
		from, to = to, from
	}
	p.suspectMembers(account)
	return p.add(Update, &types.V0044Account{V0044Account: to}, diff(&from, &to))
}

// planRoleRefresh makes the suspects coordinators of a scratch account. A cache is not drift, so this is never a plan's only work.
func (p *planner) planRoleRefresh() {
	var users []string
	for _, name := range slices.Sorted(maps.Keys(p.suspects)) {
		if _, found := p.users.final(name); found && p.suspects[name] && !p.users.pruned[name] {
			users = append(users, name)
		}
	}
	if len(users) == 0 || len(p.steps) == 0 {
		return
	}
	scratch := &types.V0044Account{V0044Account: api.V0044Account{Name: new(accounting.ScratchAccount), Coordinators: accounting.CoordList(users)}}
	p.add(Create, scratch, []Change{{Field: "coordinators", Old: listText(nil), New: listText(users)}}).Interim = true
	p.add(Delete, scratch, nil)
}
