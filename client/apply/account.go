package apply

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/types"
)

const usersAreCoords = api.V0044AccountFlagsUsersAreCoords

// planAccounts plans the records. Those lower in the tree come first, since Slurm
// gives no direct role to a coordinator who has one above.
func (p *planner) planAccounts() {
	p.readRoles()
	slices.SortStableFunc(p.accounts.order, func(a, b string) int {
		return narrowestFirst(p.tree.storedLineage(a), p.tree.storedLineage(b))
	})
	for _, name := range p.accounts.order {
		if a := p.accounts.desired[name]; !p.refuse(a, field.Validate(&a.V0044Account)) {
			p.planAccount(name, a, p.accounts.stored[name])
		}
	}
}

func (p *planner) planAccount(name string, a, stored *types.V0044Account) {
	have := defaultAccount(deref(a.Name))
	if stored != nil {
		have = &stored.V0044Account
	}
	patch := defaultAccount(deref(have.Name))
	field.Merge(patch, &a.V0044Account)
	flagged := slices.Contains(patch.Flags, usersAreCoords)
	if flagged && slices.Contains(have.Flags, usersAreCoords) && p.tree.lacksFlag(name) {
		// Slurm copies the flag to the associations only when it is written, and the client writes only a change.
		off := api.V0044Account{Name: a.Name, Flags: []api.V0044AccountFlags{}}
		p.add(Update, &types.V0044Account{V0044Account: off}, diff(have, &api.V0044Account{Flags: off.Flags})).Interim = true
		have = new(*have)
		have.Flags = off.Flags
	}
	patch.Coordinators = nil
	p.refuse(a, accounting.AccountPatch(have, patch)...)
	p.refuse(a, mirrored("associations", a.Associations, func(a api.V0044AssocShort) bool { return a.Id == nil }, "describe each as an Association"))
	changes := append(diff(have, patch), p.planCoordinators(a, patch)...)
	p.roles[name].flagged = flagged
	patch.Name = a.Name
	p.write(stored != nil, &types.V0044Account{V0044Account: *patch}, changes)
}

func defaultAccount(name string) *api.V0044Account {
	a := accounting.NewAccount(name)
	if name == accounting.Root {
		a.Description = new(accounting.RootDescription)
	}
	return a
}

// lacksFlag reports whether UsersAreCoords has missed one of an account's stored associations.
func (t *tree) lacksFlag(account string) bool {
	return slices.ContainsFunc(t.ofAccount[account], func(n *node) bool {
		return n.exists && !slices.Contains(n.have.Flags, api.V0044AssocFlagsUsersAreCoords)
	})
}

// storedLineage returns the longest of an account's lineages.
func (t *tree) storedLineage(account string) (longest string) {
	for _, n := range t.ofAccount[account] {
		if lineage := deref(n.have.Lineage); len(lineage) > len(longest) {
			longest = lineage
		}
	}
	return longest
}
