package conformance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/manifest"
	"github.com/slurmclient/slurm-client/types"
)

// script is a site written as manifests, one flow mapping on each line, in which "$" starts each name.
type script struct {
	t      *testing.T
	e      *Env
	prefix string
}

func newScript(t *testing.T) *script {
	s := &script{t: t, e: New(t), prefix: Name("t")}
	t.Cleanup(func() {
		OK(t, Must(apply.NewPlan(context.Background(), s.e.Client, nil, s.all()))(t).Execute(context.Background()))
	})
	return s
}

func (s *script) all() apply.Prune { return (&sitePool{prefix: s.prefix}).scope() }

func (s *script) objects(text string) []types.Object {
	s.t.Helper()
	var yaml strings.Builder
	for line := range strings.Lines(strings.TrimSpace(strings.ReplaceAll(text, "$", s.prefix))) {
		kind, fields, _ := strings.Cut(strings.TrimSpace(line), " ")
		if kind == "Association" && !strings.Contains(fields, "cluster") {
			fields += ", cluster: lab"
		}
		fmt.Fprintf(&yaml, "- {apiVersion: slurm/v0044, kind: %s, %s}\n", kind, fields)
	}
	return Must(manifest.Read(strings.NewReader(yaml.String()), "script"))(s.t)
}

func (s *script) plan(text string, opts ...apply.Option) (*apply.Plan, error) {
	s.t.Helper()
	return apply.NewPlan(s.t.Context(), s.e.Client, s.objects(text), opts...)
}

// apply returns the text of the plan, and wants the next plan to be empty.
func (s *script) apply(text string, opts ...apply.Option) string {
	s.t.Helper()
	plan := Must(s.plan(text, opts...))(s.t)
	OK(s.t, plan.Execute(s.t.Context()))
	if second := Must(s.plan(text, opts...))(s.t); !second.Empty() {
		s.t.Fatalf("the second plan is not empty:\n%s", second)
	}
	return "\n" + strings.ReplaceAll(plan.String(), s.prefix, "$")
}

// refused wants one mistake for each cause.
func (s *script) refused(err, reason error, causes ...string) {
	s.t.Helper()
	Is(s.t, err, reason)
	text := strings.ReplaceAll(err.Error(), s.prefix, "$")
	for _, cause := range causes {
		if !strings.Contains(text, cause) {
			s.t.Errorf("the error does not say %q:\n%s", cause, text)
		}
	}
	if n := strings.Count(text, "\n") + 1; n != len(causes) {
		s.t.Errorf("got %d mistakes, want %d:\n%s", n, len(causes), text)
	}
}

func TestApplyReportsEveryMistakeAtOnce(t *testing.T) {
	s := newScript(t)
	long := strings.Repeat("x", 42)
	s.refused(Err(s.plan(`
		Qos name: $q
		Account name: $a, coordinators: [{name: $nobody}]
		Account name: $A
		Account name: $b, associations: [{user: $u}]
		Account name: $c
		Account name: "007"
		Account name: `+long+`1
		Account name: `+long+`2
		User name: $u, default: {account: $elsewhere}
		User name: $v, default: {wckey: none, qos: 1}
		Association account: $a, parent_account: $b
		Association account: $b, parent_account: $a
		Association account: $c, qos: [$q, $missing], max: {tres: {total: "gres/fpga=1"}}
		Association account: $C
		Association account: $c, user: $stranger
		Association account: $c, user: $u, default: {qos: normal}, is_default: true
		Association account: root, user: $u, is_default: true, parent_account: $c
		Association account: $unrecorded, parent_account: $unplaced
		Association account: $c, partition: main
		Association account: $c, cluster: nowhere
		Node name: n0`)), client.ErrInvalid,
		`no user "$nobody"`, `Account "$A": invalid: it is given twice`, "associations: is read-only", "default.qos: is read-only", `"007"`, "cannot tell it from",
		`no association with "$elsewhere"`, `no wckey for "none"`, "$a -> $b -> $a", `no QoS "$missing"`, `"gres/fpga" is not tracked`,
		`"lab/$C//": invalid: it is given twice`, `no user "$stranger"`, `"normal", its own or inherited, would not be among`,
		"is the user's default too", "a user's association has none", `no account "$unrecorded"`, `no association "lab/$unplaced//"`,
		"only a user's association can have one", `no cluster "nowhere"`, "can be applied")
}

const department = `
	Qos name: $old
	Qos name: $new
	Account name: $a
	User name: $u
`

// Slurm takes neither the account's new list nor the user's new default first.
func TestApplySwapsAQosUnderADefault(t *testing.T) {
	s := newScript(t)
	site := func(qos string) string {
		return department + "Association account: $a, qos: [" + qos + "]\nAssociation account: $a, user: $u, default: {qos: " + qos + "}"
	}
	s.apply(site("$old"))
	s.refused(Err(s.plan("Association account: $a, qos: [$new]")), client.ErrInvalid, `"lab/$a/$u/": invalid: default.qos`)
	Equal(t, s.apply(site("$new")), `
update Association lab/$a/$u/ (interim)
    default.qos: "$old" -> ""
update Association lab/$a//
    qos: [$old] -> [$new]
update Association lab/$a/$u/
    default.qos: "" -> "$new"
`)
}

func TestApplyMendsDefaultsWhoseQosWasDeleted(t *testing.T) {
	s := newScript(t)
	site := func(list, qos string) string {
		return fmt.Sprintf("%sAssociation account: $a, qos: [%s], default: {qos: %s}\nAssociation account: $a, user: $u, default: {qos: %[3]s}", department, list, qos)
	}
	s.apply(site("$old, normal", "$old"))
	OK(t, client.Qos(s.e.Client).Delete(t.Context(), types.ObjectKey(s.prefix+"old"), client.Cascade))
	s.apply(site("$new", "$new"))
	member := Must(client.Associations(s.e.Client).Get(t.Context(), labKey(s.prefix+"a", s.prefix+"u"), client.Inherited))(t)
	Equal(t, append(member.Qos, *member.Default.Qos), []string{s.prefix + "new", s.prefix + "new"})
}

func TestApplySaysWhatItCannotReach(t *testing.T) {
	s := newScript(t)
	s.apply(department + "Association account: $a, qos: [$old]\nAssociation account: $a, user: $u, qos: [$new], comment: first")
	member := "\nAssociation account: $a, user: $u, comment: second, is_default: false"
	Equal(t, s.apply("Association account: $a, qos: [$old]"+member), `
update Association lab/$a/$u/
    qos: [$new] -> [$old]
note: Association lab/$a/$u/: comment: stays "first", since the REST API sets it only on creation; sacctmgr can change it
note: Association lab/$a/$u/: qos: the REST API cannot make it inherit again, so each apply copies the parent's list; sacctmgr can, with qos=''
note: Association lab/$a/$u/: is_default: stays true, since Slurm clears it only when an association with another account becomes the default
`)
	s.apply("Association account: $a, qos: [normal]" + member)
	Equal(t, Must(client.Associations(s.e.Client).Get(t.Context(), labKey(s.prefix+"a", s.prefix+"u"), client.Inherited))(t).Qos, []string{"normal"})
}

func TestApplyPrunesOnlyWithinItsScope(t *testing.T) {
	s := newScript(t)
	s.apply(department + `Account name: $b
		Account name: $c
		User name: $v
		Association account: $a, qos: [$old]
		Association account: $b, parent_account: $a
		Association account: $c
		Association account: $b, user: $u
		Association account: $c, user: $u
		Association account: $b, user: $v`)
	const kept = "Association account: $a, qos: [$old]"
	Equal(t, s.apply(kept), "\nNo changes.\n")
	below := apply.Prune{Associations: []string{"LAB/" + s.prefix + "a"}}
	s.refused(Err(s.plan(kept, below)), client.ErrConflict, "give the user a default.account")
	s.refused(Err(s.plan(kept+"\nAssociation account: $b, user: $v", s.all())), client.ErrInvalid,
		`account "$a" would be pruned`, `QoS "$old" would be pruned`, `association "lab/$b//" would be pruned`, `account "$b" would be pruned`, `user "$v" would be pruned`)
	below.Users, below.Qos = []string{s.prefix + "[uv]"}, []string{s.prefix + "n*"}
	Equal(t, s.apply(kept+"\nUser name: $u, default: {account: $c}", below), `
update Association lab/$c/$u/
    is_default: false -> true
delete Association lab/$b/$u/
delete Association lab/$b/$v/
delete Association lab/$b//
delete User $v
delete Qos $new
`)

	// This plan is only read, since it covers what is not the test's.
	all := []string{"*"}
	everything := Must(apply.NewPlan(t.Context(), s.e.Client, nil, apply.Prune{Qos: all, Accounts: all, Users: all, Associations: []string{"*/*"}}))(t)
	for _, step := range everything.Steps {
		if slices.Contains([]types.ObjectKey{"normal", "root", "lab/root//", "lab/root/root/"}, step.Key) {
			t.Errorf("the plan would %s", step)
		}
	}
	Equal(t, len(everything.Steps) >= 8, true)
}

// Deleting x_y makes Slurm delete x-y's associations too.
func TestApplyKeepsBystanders(t *testing.T) {
	s := newScript(t)
	site := func(name string) string {
		return fmt.Sprintf("Account name: %s\nAssociation account: %[1]s\nAssociation account: %[1]s, user: $u\n", name)
	}
	const user = "User name: $u"
	s.apply(site("$x_y") + user)
	Equal(t, s.apply(site("$x-y")+user, s.all()), `
create Account $x-y
delete Association lab/$x_y/$u/
delete Association lab/$x_y//
delete Account $x_y
create Association lab/$x-y//
create Association lab/$x-y/$u/
    is_default: true
`)
	s.apply(site("$x_y") + user)
	s.refused(Err(s.plan(site("$x-y")+user, s.all())), client.ErrConflict, "also delete association lab/$x-y/$u/",
		`Association "lab/$x_y//": conflict: Slurm would also delete`, `Account "$x_y": conflict: Slurm would also delete`)
}

func TestApplyStopsAndGoesOn(t *testing.T) {
	s := newScript(t)
	plan := Must(s.plan(department))(t)
	for i, err := range plan.Run(t.Context()) {
		if OK(t, err); i == 1 {
			break
		}
	}
	Equal(t, Must(s.plan(department))(t).String(), fmt.Sprintf("create User %su\ncreate Account %[1]sa\n", s.prefix))

	// What someone else has made since is not overwritten.
	s.apply("Account name: $a, description: theirs")
	err := plan.Execute(t.Context())
	Is(t, err, client.ErrConflict)
	Equal(t, errors.Is(err, client.ErrAlreadyExists), false)
	Equal(t, []bool{plan.Steps[2].Done, plan.Steps[3].Done}, []bool{true, false})
	Equal(t, *Must(client.Accounts(s.e.Client).Get(t.Context(), plan.Steps[3].Key))(t).Description, "theirs")
}

func TestApplyPrunesNoAssociationThatItHasNotSeen(t *testing.T) {
	s := newScript(t)
	const kept = "Account name: $a\nAssociation account: $a"
	s.apply(kept + "\nUser name: $u")
	Must(client.WCKeys(s.e.Client).Create(t.Context(), api.V0044Wckey{Cluster: new("lab"), User: new(s.prefix + "u"), Name: &s.prefix}))(t)
	plan := Must(s.plan(kept, s.all()))(t)
	s.apply("Association account: $a, user: $u")
	Is(t, plan.Execute(t.Context()), client.ErrConflict)
	Must(client.Associations(s.e.Client).Get(t.Context(), labKey(s.prefix+"a", s.prefix+"u")))(t)
}

func TestApplyRefusesPrunePatternsThatCanMatchNothing(t *testing.T) {
	s := newScript(t)
	scope := apply.Prune{Qos: []string{"a,b"}, Associations: []string{"lba/root", "LAB/gone", "l*/root/"}}
	s.refused(Err(s.plan("Qos name: $q", scope)), client.ErrInvalid, `"a,b" holds a comma`, `"lba/root" matches no cluster`, `"l*/root/" is not a pattern`)
}

func TestApplyRemovesScratchObjects(t *testing.T) {
	s := newScript(t)
	const site = "Qos name: $q\nUser name: $u"
	s.apply(site)
	scratch := fmt.Sprint("slurm-client-scratch-", *Must(client.Qos(s.e.Client).Get(t.Context(), types.ObjectKey(s.prefix+"q")))(t).Id)
	rawQos(t, s.e, api.V0044Qos{Name: &scratch})
	wckey := api.V0044Wckey{Cluster: new("lab"), User: new(s.prefix + "u"), Name: new("slurm-client-scratch-user")}
	Must(s.e.Client.API().SlurmdbV0044PostWckeysWithResponse(t.Context(), nil, api.V0044OpenapiWckeyResp{Wckeys: api.V0044WckeyList{wckey}}))(t)
	Equal(t, s.apply(site), "\ndelete Qos "+scratch+"\ndelete WCKey lab/$u/slurm-client-scratch-user\n")

	wckey.Name = &s.prefix
	Must(client.WCKeys(s.e.Client).Create(t.Context(), wckey))(t)
	Equal(t, s.apply("Qos name: $q", s.all()), "\ndelete User $u\n    wckeys: [$] -> []\n")
}

func TestApplyPlansWithAFixedNumberOfLists(t *testing.T) {
	s := newScript(t)
	var requests atomic.Int64
	c := s.e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		requests.Add(1)
		return cluster.RoundTrip(r)
	})
	count := func(site string) int64 {
		requests.Store(0)
		Must(apply.NewPlan(t.Context(), c, s.objects(site)))(t)
		return requests.Load()
	}
	count("Qos name: $q") // a client's first call may ask for more
	site := department + "Association account: $a\n"
	for i := range 300 {
		site += fmt.Sprintf("User name: $u%d\nAssociation account: $a, user: $u%[1]d, qos: [$old], max: {tres: {total: cpu=1}}\n", i)
	}
	lists := int64(6)
	if !s.e.Has(V43) {
		lists += 2 // for the ids of associations, own and inherited
	}
	Equal(t, []int64{count("Qos name: $q"), count(department), count(site)}, []int64{2, lists, lists})
}
