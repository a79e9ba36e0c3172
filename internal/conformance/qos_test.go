package conformance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/field"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// newQos creates q, under a fresh name if it has none, and deletes it when the test ends.
func newQos(t *testing.T, e *Env, q api.V0044Qos) *types.V0044Qos {
	t.Helper()
	if q.Name == nil {
		q.Name = new(Name("qos"))
	}
	e.DeleteLater(qosNamed(*q.Name))
	return Must(client.Qos(e.Client).Create(t.Context(), q))(t)
}

func qosNamed(name string) *types.V0044Qos {
	return &types.V0044Qos{V0044Qos: api.V0044Qos{Name: &name}}
}

// rawQos writes QoS past the client's checks, as another tool could.
func rawQos(t *testing.T, e *Env, q api.V0044Qos) {
	t.Helper()
	e.DeleteLater(qosNamed(*q.Name))
	resp := Must(e.Client.API().SlurmdbV0044PostQosWithResponse(t.Context(), nil, api.V0044OpenapiSlurmdbdQosResp{Qos: api.V0044QosList{q}}))(t)
	Equal(t, resp.StatusCode(), 200)
}

// emptyPreemptList does what v0.0.42 cannot.
func emptyPreemptList(t *testing.T, e *Env, key types.ObjectKey) {
	t.Helper()
	if e.Real() {
		e.Run("sh", "-c", `sacctmgr -i modify qos "$0" set preempt= || true`, string(key)) // fails if there is nothing to change
		return
	}
	e.Fake.SetAPIVersions(V44, e.Version())
	if _, err := client.Qos(e.Fake.Client()).Update(context.Background(), key, api.V0044Qos{Preempt: api.V0044Qos_Preempt{List: []string{}}}); !errors.Is(err, client.ErrNotFound) {
		OK(t, err)
	}
}

// untangleLater lets QoS that preempt each other be deleted in any order when the test ends.
func untangleLater(t *testing.T, e *Env, names ...string) {
	t.Cleanup(func() {
		for i := 0; i < len(names) && !e.Has(V43); i++ {
			emptyPreemptList(t, e, types.ObjectKey(names[i]))
		}
	})
}

func allQos(t *testing.T, e *Env) []types.V0044Qos {
	t.Helper()
	return Must(client.Qos(e.Client).List(t.Context()))(t).Items
}

// randomQos sets a random part of every field.
func randomQos(r *rand.Rand, preemptable ...string) api.V0044Qos {
	var q api.V0044Qos
	density := pick(r, 0.1, 0.4, 0.9)
	some := func() bool { return r.Float64() < density }
	for _, limit := range field.All[api.V0044Uint32NoValStruct](&q) {
		if some() {
			*limit.Value = pick(r, api.Unlimited(), api.Uint32(0), api.Uint32(r.IntN(5000)), api.Uint32(math.MaxInt32))
		}
	}
	for _, limit := range field.All[api.V0044Float64NoValStruct](&q) {
		if some() {
			*limit.Value = pick(r, api.UnlimitedFloat64(), api.Float64(2), api.Float64(0.01+r.Float64()), api.Float64(1e6+r.Float64()))
		}
	}
	for _, list := range field.All[api.V0044TresList](&q) {
		if some() {
			entries := subset(r, fmt.Sprint("cpu=", r.IntN(3)), "MEM=512G", "node=4", "gres/GPU=8", "fs/disk=1P", "billing=-1")
			*list.Value = api.MustParseTres(strings.Join(entries, ","))
		}
	}
	if some() {
		q.Description = new(pick(r, "", "GPU jobs", "gpu jobs", "007", "it's \"50%\" \\ off\n解析 "))
	}
	if some() {
		q.Limits.GraceTime = new(pick[int64](r, 0, 30, 86400))
	}
	if some() {
		q.Flags = subset[api.V0044QosFlags](r, "PARTITION_MINIMUM_NODE", "PARTITION_MAXIMUM_NODE", "PARTITION_TIME_LIMIT",
			"ENFORCE_USAGE_THRESHOLD", "NO_RESERVE", "REQUIRED_RESERVATION", "DENY_LIMIT", "OVERRIDE_PARTITION_QOS",
			"NO_DECAY", "USAGE_FACTOR_SAFE", "RELATIVE")
	}
	if some() {
		q.Preempt.Mode = subset[api.V0044QosPreemptMode](r, "DISABLED", "SUSPEND", "REQUEUE", "CANCEL", "GANG")
	}
	if r.IntN(2) == 0 {
		q.Preempt.List = subset(r, preemptable...)
	}
	return q
}

func TestQosLifecycle(t *testing.T) {
	e, ctx := New(t), t.Context()
	qos := client.Qos(e.Client)
	obj := qosNamed(Name("Qos"))
	key := obj.GetKey()
	e.DeleteLater(qosNamed(string(key)))

	Is(t, Err(qos.Get(ctx, key)), client.ErrNotFound)
	Is(t, e.Client.Update(ctx, obj, nil), client.ErrNotFound)
	Is(t, qos.Delete(ctx, key), client.ErrNotFound)

	obj.Priority = api.Uint32(100)
	obj.Limits.Max.WallClock.Per.Job = api.Minutes(48 * time.Hour)
	obj.Limits.Max.Tres.Per.User = api.MustParseTres("gres/gpu=4,cpu=64,mem=512G")
	OK(t, e.Client.Create(ctx, obj, nil))
	if *obj.Id == 0 || obj.APIVersion != "slurm/v0044" || obj.Kind != "Qos" || obj.UsageFactor != api.Float64(1) {
		t.Fatalf("Create did not read the object back: %s", asJSON(obj))
	}
	if e.Real() {
		Equal(t, e.Run("sacctmgr", "-nP", "show", "qos", string(key), "format=priority,maxwall,maxtrespu"), "100|2-00:00:00|cpu=64,gres/gpu=4,mem=512G")
	}
	upper := strings.ToUpper(string(key))
	Equal(t, Must(qos.Get(ctx, types.ObjectKey(upper)))(t), obj)
	Is(t, Err(qos.Create(ctx, api.V0044Qos{Name: &upper})), client.ErrAlreadyExists)
	Equal(t, Must(qos.List(ctx, client.MatchingFields{"name": upper}))(t).Items, []types.V0044Qos{*obj})

	// Get, change, Update.
	obj.Description = new("changed")
	want := obj.DeepCopy()
	OK(t, e.Client.Update(ctx, obj, nil))
	Equal(t, obj, want)

	OK(t, qos.Delete(ctx, key))
	Is(t, Err(qos.Get(ctx, key)), client.ErrNotFound)
}

func TestQosUpdateKeepsWhatItDoesNotSet(t *testing.T) {
	e := New(t)
	q := api.V0044Qos{Flags: []api.V0044QosFlags{"DENY_LIMIT", "NO_DECAY"}, Description: new("kept")}
	q.Preempt.Mode, q.Preempt.List = []api.V0044QosPreemptMode{"CANCEL"}, []string{"NORMAL"}
	q.Limits.Max.Tres.Total = api.MustParseTres("cpu=8")
	want := newQos(t, e, q)

	want.Priority = api.Uint32(7)
	Equal(t, Must(client.Qos(e.Client).Update(t.Context(), want.GetKey(), api.V0044Qos{Priority: api.Uint32(7)}))(t), want)
	if e.Real() {
		Equal(t, e.Run("sacctmgr", "-nP", "show", "qos", *want.Name, "format=priority,flags,preemptmode,preempt,grptres"), "7|DenyOnLimit,NoDecay|cancel|normal|cpu=8")
	}

	// What the client guards against.
	rawQos(t, e, api.V0044Qos{Name: want.Name, Priority: api.Uint32(8)})
	wiped := Must(client.Qos(e.Client).Get(t.Context(), want.GetKey()))(t)
	Equal(t, fmt.Sprint(wiped.Flags, wiped.Preempt.Mode), "[] [DISABLED]")
}

func TestQosUpdateReplacesAndClears(t *testing.T) {
	e := New(t)
	q := api.V0044Qos{Flags: []api.V0044QosFlags{"NO_DECAY"}, Priority: api.Uint32(5)}
	q.Preempt.List = []string{"normal"}
	q.Limits.Max.Tres.Total, q.Limits.Max.Tres.Per.Job = api.MustParseTres("cpu=8,mem=1G"), api.MustParseTres("node=2")
	q.Limits.Max.Jobs.Per.User = api.Uint32(3)
	key := newQos(t, e, q).GetKey()
	count := len(allQos(t, e))

	patch := api.V0044Qos{Flags: []api.V0044QosFlags{}, Priority: api.Unlimited()}
	patch.Preempt.List = []string{}
	if !e.Has(V43) {
		e.Lacks(V43, Err(client.Qos(e.Client).Update(t.Context(), key, patch)))
		emptyPreemptList(t, e, key)
	}
	patch.Limits.Max.Tres.Total, patch.Limits.Max.Tres.Per.Job = api.MustParseTres("mem=2G,node=0"), api.MustParseTres("")
	patch.Limits.Max.Jobs.Per.User = api.Unlimited()
	sent := patch.DeepCopy()
	got := Must(client.Qos(e.Client).Update(t.Context(), key, patch))(t)

	limits := got.Limits.Max
	Equal(t, fmt.Sprint(got.Flags, got.Priority, got.Preempt.List, limits.Tres.Total, limits.Tres.Per.Job, limits.Jobs.Per.User), "[] 0 [] [mem=2G node=0] [] unlimited")
	Equal(t, len(allQos(t, e)), count)
	Equal(t, &patch, sent)
	if e.Real() {
		Equal(t, e.Run("sacctmgr", "-nP", "show", "qos", string(key), "format=flags,preempt,grptres,maxtres,maxsubmitpu"), "||mem=2G,node=0||")
	}
}

func TestQosNamesThatSlurmMisreads(t *testing.T) {
	e, ctx := New(t), t.Context()
	qos := client.Qos(e.Client)
	victim := newQos(t, e, api.V0044Qos{})
	id := fmt.Sprint(*victim.Id)
	rawQos(t, e, api.V0044Qos{Name: new("true")})

	for _, name := range []string{id, "00" + id, "55", "007", "null", "NULL", "~", "yes", "1e3", "0x1", ".", "..", "a,b", "a b", "a/b+c?", "é"} {
		before := allQos(t, e)
		key := types.ObjectKey(name)
		Is(t, Err(qos.Get(ctx, key)), client.ErrNotFound)
		Is(t, qos.Delete(ctx, key), client.ErrNotFound)
		Is(t, Err(qos.Update(ctx, key, api.V0044Qos{Priority: api.Uint32(1)})), client.ErrNotFound)
		Is(t, Err(qos.Create(ctx, api.V0044Qos{Name: &name})), client.ErrInvalid)
		Equal(t, allQos(t, e), before)

		// One that another tool made is reached safely.
		rawQos(t, e, api.V0044Qos{Name: &name})
		Equal(t, Must(qos.Update(ctx, key, api.V0044Qos{Priority: api.Uint32(9)}))(t).GetKey(), key)
		preempting := Must(qos.Update(ctx, victim.GetKey(), api.V0044Qos{Preempt: api.V0044Qos_Preempt{List: []string{name}}}))(t)
		Equal(t, preempting.Preempt.List, []string{name})
		if !e.Has(V43) {
			e.Lacks(V43, qos.Delete(ctx, key, client.Cascade))
			emptyPreemptList(t, e, victim.GetKey())
		}
		OK(t, qos.Delete(ctx, key))
		Equal(t, allQos(t, e), before)
	}
	Is(t, Err(qos.Get(ctx, "")), client.ErrInvalid)
	Is(t, Err(qos.Create(ctx, api.V0044Qos{Name: new(strings.Repeat("x", 300))})), client.ErrInvalid)
	Is(t, Err(qos.Create(ctx, api.V0044Qos{Name: new("slurm-client-scratch-1")})), client.ErrInvalid)
}

func TestQosNamesThatOnlyLookOdd(t *testing.T) {
	e := New(t)
	for _, name := range []string{"7d", "24h", "4G", "1-2", "_a", "a.b", "none", "ALL"} {
		Equal(t, *newQos(t, e, api.V0044Qos{Name: &name}).Name, name)
	}
}

// The database's unique index covers only 42 characters of a name.
func TestQosCreateDoesNotOverwriteALookalike(t *testing.T) {
	e := New(t)
	prefix := Name(strings.Repeat("q", 35))
	first := newQos(t, e, api.V0044Qos{Name: new(prefix + "-a"), Priority: api.Uint32(1)})
	lookalikes := []string{prefix + "-b", prefix}
	if e.Real() { // the fake has no collation
		rawQos(t, e, api.V0044Qos{Name: new("café")})
		lookalikes = append(lookalikes, "cafe")
	}
	for _, name := range lookalikes {
		Is(t, Err(client.Qos(e.Client).Create(t.Context(), api.V0044Qos{Name: &name, Priority: api.Uint32(2)})), client.ErrAlreadyExists)
		Is(t, client.Qos(e.Client).Delete(t.Context(), types.ObjectKey(name)), client.ErrNotFound)
	}
	Equal(t, Must(client.Qos(e.Client).Get(t.Context(), first.GetKey()))(t), first)
}

func TestQosRefusesWhatSlurmWouldMisread(t *testing.T) {
	e := New(t)
	seed := api.V0044Qos{}
	seed.Limits.Max.Tres.Total = api.MustParseTres("cpu=8")
	stored := newQos(t, e, seed)
	hunter := newQos(t, e, api.V0044Qos{Preempt: api.V0044Qos_Preempt{List: []string{*stored.Name}}})
	total := func(list ...api.V0044Tres) func(*api.V0044Qos) {
		return func(q *api.V0044Qos) { q.Limits.Max.Tres.Total = list }
	}
	for cause, edit := range map[string]func(*api.V0044Qos){
		"not Set":           func(q *api.V0044Qos) { q.Priority.Number = 7 },
		"-1 is outside":     func(q *api.V0044Qos) { q.Priority = api.Uint32(-1) },
		"2147483648 is":     func(q *api.V0044Qos) { q.Limits.Max.Jobs.Count = api.Uint32(int64(1 << 31)) },
		"-0.5 is outside":   func(q *api.V0044Qos) { q.UsageFactor = api.Float64(-0.5) },
		"1e+19 is outside":  func(q *api.V0044Qos) { q.UsageFactor = api.Float64(1e19) },
		"NaN":               func(q *api.V0044Qos) { q.UsageFactor = api.Float64(math.NaN()) },
		"limits.factor":     func(q *api.V0044Qos) { q.Limits.Factor = api.Float64(1e-7) },
		"limits.grace_time": func(q *api.V0044Qos) { q.Limits.GraceTime = new(int64(-1)) },
		"BOGUS":             func(q *api.V0044Qos) { q.Flags = []api.V0044QosFlags{"BOGUS"} },
		"DELETED":           func(q *api.V0044Qos) { q.Flags = []api.V0044QosFlags{"DELETED"} },
		"WITHIN":            func(q *api.V0044Qos) { q.Preempt.Mode = []api.V0044QosPreemptMode{"WITHIN"} },
		`no QoS ""`:         func(q *api.V0044Qos) { q.Preempt.List = []string{""} },
		`no QoS "1"`:        func(q *api.V0044Qos) { q.Preempt.List = []string{"1"} },
		"loop":              func(q *api.V0044Qos) { q.Preempt.List = []string{*hunter.Name} },
		"NUL":               func(q *api.V0044Qos) { q.Description = new("a\x00b") },
		"UTF-8":             func(q *api.V0044Qos) { q.Description = new("a\xffb") },
		"65535 bytes":       func(q *api.V0044Qos) { q.Description = new(strings.Repeat("x", 1<<16)) },
		"cannot rename":     func(q *api.V0044Qos) { q.Name = hunter.Name },
		"gres/gpu:h100":     total(api.MustParseTres("gres/gpu:h100=4")...),
		`"gres" is not`:     total(api.MustParseTres("gres=4")...),
		"no count":          total(api.V0044Tres{Type: new("cpu")}),
		"no type":           total(api.V0044Tres{Id: new(int64(1)), Count: new(int64(1))}),
		"negative":          total(api.V0044Tres{Type: new("cpu"), Count: new(int64(-2))}),
		"twice":             total(append(api.MustParseTres("cpu=1"), api.MustParseTres("cpu=2")...)...),
	} {
		patch := api.V0044Qos{UsageThreshold: api.Float64(0.5)}
		edit(&patch)
		_, err := client.Qos(e.Client).Update(t.Context(), stored.GetKey(), patch)
		Is(t, err, client.ErrInvalid)
		if !strings.Contains(err.Error(), cause) {
			t.Errorf("%q does not say %q", err, cause)
		}
		Equal(t, Must(client.Qos(e.Client).Get(t.Context(), stored.GetKey()))(t), stored)
	}
}

func TestQosIgnoresIDs(t *testing.T) {
	e := New(t)
	q := api.V0044Qos{Id: new(int64(1))}
	q.Limits.Max.Tres.Total = api.V0044TresList{{Type: new("cpu"), Id: new(int64(2)), Count: new(int64(6))}}
	got := newQos(t, e, q)
	Equal(t, api.FormatTres(got.Limits.Max.Tres.Total), "cpu=6")
	if *got.Id == 1 {
		t.Error("the id in the request chose the QoS")
	}
}

func TestQosDeleteGuards(t *testing.T) {
	e := New(t)
	Equal(t, len(allQos(t, e)), 1)
	Is(t, client.Qos(e.Client).Delete(t.Context(), "normal", client.Cascade), client.ErrConflict)
	newQos(t, e, api.V0044Qos{})
	// It is the root association's only QoS.
	Is(t, client.Qos(e.Client).Delete(t.Context(), "normal"), client.ErrConflict)
}

func TestQosWithAPendingJobStays(t *testing.T) {
	l := newJobLab(t)
	q := newQos(t, l.Env, api.V0044Qos{})
	job := l.submit(jobDesc{Qos: q.Name, Hold: new(true)})
	Eventually(t, "accounting to hear of the job", func() bool { return Err(client.JobRecords(l.Client).Get(t.Context(), job)) == nil })
	Is(t, l.Client.Delete(t.Context(), q, client.Cascade), client.ErrConflict)
}

func TestQosNeedsAnAdministrator(t *testing.T) {
	e, ctx := New(t), t.Context()
	key := newQos(t, e, api.V0044Qos{}).GetKey()
	alice := client.Qos(e.As("alice"))
	OK(t, Err(alice.Get(ctx, key)))
	Is(t, Err(alice.Create(ctx, api.V0044Qos{Name: new(Name("qos"))})), client.ErrForbidden)
	Is(t, Err(alice.Update(ctx, key, api.V0044Qos{Priority: api.Uint32(1)})), client.ErrForbidden)
	Is(t, alice.Delete(ctx, key), client.ErrForbidden)
}
