package accounting

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// NewUser returns a user as Slurm makes it. Its first association and its first wckey become its defaults.
func NewUser(name string) *api.V0044User {
	return &api.V0044User{
		Name:               &name,
		AdministratorLevel: []api.V0044UserAdministratorLevel{api.V0044UserAdministratorLevelNone},
		Default:            api.V0044User_Default{Account: new(""), Wckey: new("")},
	}
}

// UserPatch is QosPatch for a user. A default must be among have's associations or wckeys.
func UserPatch(have, want *api.V0044User) (problems []error) {
	if deref(want.OldName) != "" {
		problems = append(problems, slurmerr.Invalid("old_name", "an update cannot rename"))
	}
	*want = api.V0044User{
		AdministratorLevel: normalLevel(want.AdministratorLevel),
		Default:            api.V0044User_Default{Account: want.Default.Account, Wckey: want.Default.Wckey},
	}
	dropSameName(have.Default.Account, &want.Default.Account)
	dropSameName(have.Default.Wckey, &want.Default.Wckey)
	field.DropEqual(have, want)

	switch {
	case len(want.AdministratorLevel) > 1:
		problems = append(problems, slurmerr.Invalid("administrator_level", "takes one level, not %d", len(want.AdministratorLevel)))
	case want.AdministratorLevel != nil && deref(have.Name) == Root && want.AdministratorLevel[0] != api.V0044UserAdministratorLevelAdministrator:
		problems = append(problems, slurmerr.Invalid("administrator_level", "root is always an Administrator"))
	}
	return slices.Concat(problems,
		resolveDefault("default.account", "association", want.Default.Account, have.Associations, func(a api.V0044AssocShort) *string { return a.Account }),
		resolveDefault("default.wckey", "wckey", want.Default.Wckey, have.Wckeys, func(w api.V0044Wckey) *string { return w.Name }))
}

func normalLevel(level []api.V0044UserAdministratorLevel) []api.V0044UserAdministratorLevel {
	switch {
	case level != nil && len(level) == 0:
		return NewUser("").AdministratorLevel
	case len(level) == 1 && level[0] == api.V0044UserAdministratorLevelNotSet:
		return nil
	}
	return level
}

// resolveDefault spells name as one of the choices does. Slurm ignores any other, with a 200.
func resolveDefault[T any](path, what string, name *string, choices []T, nameOf func(T) *string) []error {
	switch {
	case name == nil:
		return nil
	case *name == "":
		return []error{slurmerr.Invalid(path, "can be moved to another %s, but not cleared", what)}
	}
	for _, choice := range choices {
		if stored := deref(nameOf(choice)); strings.EqualFold(stored, *name) {
			*name = stored
			return nil
		}
	}
	return []error{slurmerr.Invalid(path, "the user has no %s for %q; create that first", what, *name)}
}
