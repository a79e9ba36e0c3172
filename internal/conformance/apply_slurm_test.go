//go:build slurm

package conformance

import (
	"strings"
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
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
