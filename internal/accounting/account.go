package accounting

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// NewAccount returns an account as sacctmgr makes it under root.
func NewAccount(name string) *api.V0044Account {
	return &api.V0044Account{
		Name: &name, Description: new(name), Organization: new(name),
		Flags: []api.V0044AccountFlags{}, Coordinators: api.V0044CoordList{},
	}
}

// AccountPatch is QosPatch for an account. The patch's coordinators are the direct
// ones, whose users are left for the caller to look up.
func AccountPatch(have, want *api.V0044Account) (problems []error) {
	want.Name, want.Associations = nil, nil
	if slices.Contains(want.Flags, api.V0044AccountFlagsNoUsersAreCoords) && len(want.Flags) == 1 {
		want.Flags = []api.V0044AccountFlags{}
	}
	field.DropEqual(have, want)
	for _, flag := range want.Flags {
		if flag != api.V0044AccountFlagsUsersAreCoords {
			problems = append(problems, slurmerr.Invalid("flags", "cannot hold %s; the choices are UsersAreCoords and none", flag))
		}
	}
	return slices.Concat(problems, coordinatorPatch(have, want), CheckRanges(want))
}

func coordinatorPatch(have, want *api.V0044Account) (problems []error) {
	if want.Coordinators == nil {
		return nil
	}
	names := Coordinators(want)
	if slices.Equal(names, Coordinators(have)) {
		want.Coordinators = nil
		return nil
	}
	if slices.Contains(names, "") {
		problems = append(problems, slurmerr.Invalid("coordinators", "a coordinator has no name"))
	}
	for _, c := range have.Coordinators {
		// slurmrestd skips, without a word, whoever is listed already.
		if _, wanted := slices.BinarySearch(names, strings.ToLower(deref(c.Name))); wanted && !isDirect(c) {
			e := slurmerr.Invalid("coordinators",
				"%q coordinates it already, through a parent account or UsersAreCoords, and Slurm adds no direct role beside that", deref(c.Name))
			e.Reason = slurmerr.ErrConflict
			problems = append(problems, e)
		}
	}
	want.Coordinators = CoordList(names)
	return problems
}

// Coordinators returns the names of an account's direct coordinators, sorted and in lower case.
// Slurm derives the others, from parent accounts and from UsersAreCoords.
func Coordinators(a *api.V0044Account) []string {
	var names []string
	for _, c := range a.Coordinators {
		if isDirect(c) {
			names = append(names, strings.ToLower(deref(c.Name)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasCoordinators reports whether the direct coordinators of have are those of want, as far as Slurm tells.
func HasCoordinators(have, want *api.V0044Account) bool {
	return len(Surplus(have, want)) == 0 && len(Surplus(&api.V0044Account{Coordinators: want.Coordinators}, have)) == 0
}

// Surplus returns the direct coordinators of have that want lacks. Under UsersAreCoords, slurmdbd
// sooner or later shows the account's users as direct ones too, so those do not count.
func Surplus(have, want *api.V0044Account) []string {
	expected := map[string]bool{}
	for _, name := range Coordinators(want) {
		expected[name] = true
	}
	if slices.Contains(have.Flags, api.V0044AccountFlagsUsersAreCoords) {
		for _, a := range have.Associations {
			expected[strings.ToLower(deref(a.User))] = true
		}
	}
	return slices.DeleteFunc(Coordinators(have), func(name string) bool { return expected[name] })
}

// CoordList returns direct coordinators with the given names. It is never nil.
func CoordList(names []string) api.V0044CoordList {
	list := make(api.V0044CoordList, len(names))
	for i, name := range names {
		list[i] = api.V0044Coord{Name: &name, Direct: new(true)}
	}
	return list
}

func isDirect(c api.V0044Coord) bool { return c.Direct == nil || *c.Direct }
