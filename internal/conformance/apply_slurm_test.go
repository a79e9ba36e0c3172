//go:build slurm

package conformance

import (
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestApplyUndoesEditsToAnInheritedList(t *testing.T) {
	s := newScript(t)
	const site = department + "Association account: $a, qos: [$old]\nAssociation account: $a, user: $u"
	s.apply(site)
	s.e.Run("sacctmgr", "-i", "modify", "user", s.prefix+"u", "set", "qos+="+s.prefix+"new")
	checkExport(t, s.e)
	text, _, _ := strings.Cut(s.apply(site), "note:")
	Equal(t, text, "\nupdate Association lab/$a/$u/\n    qos: inherited [$new, $old] -> [$old]\n")
	Equal(t, showAssociation(s.e, s.prefix+"a", s.prefix+"u", "qos"), s.prefix+"old")
}

func TestApplyNotesAHiddenCoordinator(t *testing.T) {
	s := newScript(t)
	s.apply("Account name: $A\nUser name: $u")
	s.e.Run("sacctmgr", "-i", "add", "coordinator", "account="+s.prefix+"A", "names="+s.prefix+"u")
	Equal(t, s.apply("Account name: $A, coordinators: [{name: $u}]"), "\nNo changes.\n")
	Equal(t, s.apply("Account name: $A"), `
No changes.
note: Account $A: coordinators: "$u" stays one, since sacctmgr granted that under another letter case; only sacctmgr can remove it
`)
	s.e.Run("sacctmgr", "-i", "delete", "coordinator", "account="+s.prefix+"A", "names="+s.prefix+"u")
	Equal(t, s.apply("Account name: $A"), "\nNo changes.\n")
}

// Adding any role makes slurmdbd hold the users of an account with UsersAreCoords as its direct coordinators.
func TestApplyEndsRolesThatOnlySlurmdbdsCacheHolds(t *testing.T) {
	s := newScript(t)
	const rest = "\nUser name: $u\nUser name: $v\nAssociation account: $a\nAssociation account: $a, user: $u"
	const flagged, both = "Account name: $a, flags: [UsersAreCoords]" + rest, "\nAssociation account: $a, user: $v"
	coordinators := func() string {
		return strings.ReplaceAll(words(s.e.Run("sacctmgr", "-nP", "show", "account", s.prefix+"a", "withcoord", "format=coordinators")), s.prefix, "$")
	}
	s.apply(flagged + both)
	s.apply("Account name: $b, coordinators: [{name: $u}, {name: $v}]")
	Equal(t, coordinators(), "$u,$v")
	s.apply(flagged, apply.Prune{Associations: s.all().Associations})
	Equal(t, coordinators(), "$u")
	Must(client.Accounts(s.e.Client).Update(t.Context(), types.ObjectKey(s.prefix+"a"), api.V0044Account{Flags: []api.V0044AccountFlags{}}))(t)
	Equal(t, coordinators(), "")
	Is(t, Err(client.Accounts(s.e.Client).Get(t.Context(), "slurm-client-scratch-account")), client.ErrNotFound)
}

// A limit that an association inherits wipes its flag from slurmdbd's cache, and slurmdbd clears only a flag that it has cached.
func TestUsersAreCoordsEndsAfterAParentsLimitChanged(t *testing.T) {
	const rest = "\nAccount name: $a\nUser name: $u\nAssociation account: $b, parent_account: $a\nAssociation account: $b, user: $u\nAssociation account: $a"
	const flagged, plain, limit = "Account name: $b, flags: [UsersAreCoords]" + rest, "Account name: $b" + rest, ", max: {jobs: {active: 4}}"
	for name, end := range map[string]func(*testing.T, *script){
		"Update": func(t *testing.T, s *script) {
			Must(client.Accounts(s.e.Client).Update(t.Context(), types.ObjectKey(s.prefix+"b"), api.V0044Account{Flags: []api.V0044AccountFlags{}}))(t)
		},
		"apply": func(_ *testing.T, s *script) { s.apply(plain + limit) },
		"apply after sacctmgr": func(t *testing.T, s *script) {
			s.e.Run("sacctmgr", "-i", "modify", "account", s.prefix+"b", "set", "flags=NoUsersAreCoords")
			Equal(t, showAssociation(s.e, s.prefix+"b", "", "flags"), "UsersAreCoords")
			s.apply(plain + limit)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t)
			account := func() string {
				return s.e.Run("sacctmgr", "-nP", "show", "account", s.prefix+"b", "withcoord", "format=flags,coordinators")
			}
			s.apply(flagged)
			s.apply(flagged + limit)
			Equal(t, account(), "UsersAreCoords|"+s.prefix+"u")
			end(t, s)
			Equal(t, account(), "None|")
			Equal(t, showAssociation(s.e, s.prefix+"b", "", "flags"), "None")
		})
	}
}

func TestApplyNotesWhomTheFlagReachesBelow(t *testing.T) {
	s := newScript(t)
	text := s.apply(`
		Account name: $a, flags: [UsersAreCoords]
		Account name: $b
		User name: $u
		Association account: $a
		Association account: $b, parent_account: $a
		Association account: $b, user: $u`)
	shown, old := s.e.Run("sacctmgr", "-nP", "show", "account", s.prefix+"b", "withcoord", "format=coordinators"), s.e.Release() == "24.11"
	Equal(t, shown, map[bool]string{true: s.prefix + "u"}[old])
	Equal(t, strings.Contains(text, "note: Account $a: flags: on Slurm 24.11"), old)
}

func TestApplySpreadsTheFlagOverClusters(t *testing.T) {
	e := New(t)
	second := clusterNamed(Name("m"))
	e.DeleteLater(second)
	OK(t, e.Client.Create(t.Context(), second, nil))
	s := newScript(t)
	site := "Account name: $a, flags: [UsersAreCoords]\nAssociation account: $a, cluster: " + *second.Name
	if _, err := s.plan(site); e.Release() == "24.11" {
		s.refused(err, client.ErrUnsupported, `only if the account is in cluster "lab" too`)
	} else {
		OK(t, err)
	}
	s.apply(site + "\nAssociation account: $a")
	Equal(t, showAssociation(e, s.prefix+"a", "", "flags"), "UsersAreCoords\nUsersAreCoords")
}
