package apply

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// planUsers plans the records. A default account is left to chooseDefaults.
func (p *planner) planUsers() {
	p.planScratchWCKey()
	for _, name := range p.users.order {
		u, stored := p.users.desired[name], p.users.stored[name]
		if p.refuse(u, field.Validate(&u.V0044User)) {
			continue
		}
		have := accounting.NewUser(deref(u.Name))
		if stored != nil {
			have = &stored.V0044User
		}
		patch := &api.V0044User{AdministratorLevel: u.AdministratorLevel, OldName: u.OldName}
		if len(u.AdministratorLevel) == 0 || u.AdministratorLevel[0] == api.V0044UserAdministratorLevelNotSet {
			patch.AdministratorLevel = defaultLevel(name)
		}
		// A user with wckeys always has a default, so there is nothing to reset it to.
		if deref(u.Default.Wckey) != "" {
			patch.Default.Wckey = new(*u.Default.Wckey)
		}
		p.refuse(u, accounting.UserPatch(have, patch)...)
		p.refuse(u, mirrored("associations", u.Associations, func(a api.V0044AssocShort) bool { return a.Id == nil }, "describe each as an Association"),
			mirrored("coordinators", u.Coordinators, func(c api.V0044Coord) bool { return c.Direct == nil }, "name the user among the account's coordinators"),
			mirrored("wckeys", u.Wckeys, func(w api.V0044Wckey) bool { return w.Id == nil }, "wckeys cannot be applied"))
		if deref(u.Default.Qos) != 0 && u.Associations == nil {
			p.refuse(u, slurmerr.Invalid("default.qos", "is read-only; set it in the user's Association"))
		}
		changes := diff(have, patch)
		patch.Name = u.Name
		p.write(stored != nil, &types.V0044User{V0044User: *patch}, changes)
	}
}

func defaultLevel(name string) []api.V0044UserAdministratorLevel {
	if name == accounting.Root {
		return []api.V0044UserAdministratorLevel{api.V0044UserAdministratorLevelAdministrator}
	}
	return []api.V0044UserAdministratorLevel{api.V0044UserAdministratorLevelNone}
}

// mirrored refuses a list that only reflects other objects, if it was written by hand and so is meant to have an effect.
func mirrored[E any](path string, list []E, byHand func(E) bool, instead string) error {
	if slices.ContainsFunc(list, byHand) {
		return slurmerr.Invalid(path, "is read-only; %s", instead)
	}
	return nil
}

// planScratchWCKey removes what an interrupted revival of a deleted user has left. One delete removes it everywhere.
func (p *planner) planScratchWCKey() {
	for _, name := range p.users.order {
		for _, wckey := range deref(p.users.stored[name]).Wckeys {
			if accounting.IsScratch(deref(wckey.Name)) {
				p.add(Delete, &types.V0044WCKey{V0044Wckey: wckey}, nil).cascade = true
				return
			}
		}
	}
}
