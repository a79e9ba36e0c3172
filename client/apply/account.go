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
	for name, r := range p.roles {
		if r.flagged && p.accounts.desired[name] != nil {
			p.suspectUsers(name)
		}
	}
	if left := p.accounts.stored[accounting.ScratchAccount]; left != nil && len(p.accounts.order)+len(p.tree.desired)+len(p.prune.Associations) > 0 {
		p.add(Delete, left, nil)
	}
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
	wasFlagged := slices.Contains(have.Flags, usersAreCoords)
	if !wasFlagged && !flagged && p.tree.hasFlag(name, true) {
		// The flag has stayed on an association, and goes only together with the account's.
		p.switchFlag(name, true).Interim = true
		have = have.DeepCopy()
		have.Flags = []api.V0044AccountFlags{usersAreCoords}
	}
	p.roles[name].renew = flagged && wasFlagged && p.tree.hasFlag(name, false)
	patch.Coordinators = nil
	p.refuse(a, accounting.AccountPatch(have, patch)...)
	p.refuse(a, mirrored("associations", a.Associations, func(a api.V0044AssocShort) bool { return a.Id == nil }, "describe each as an Association"))
	changes := append(diff(have, patch), p.planCoordinators(a, patch)...)
	if flagged != wasFlagged {
		p.suspectMembers(name)
	}
	p.setFlag(name, flagged)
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

// storedLineage returns the longest of an account's lineages.
func (t *tree) storedLineage(account string) (longest string) {
	for _, n := range t.ofAccount[account] {
		if lineage := deref(n.have.Lineage); len(lineage) > len(longest) {
			longest = lineage
		}
	}
	return longest
}
