package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/internal/field"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// countingWrites returns a client, and the number of writes that it has sent.
func countingWrites(e *Env) (client.Client, *atomic.Int64) {
	var writes atomic.Int64
	return e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodGet {
			writes.Add(1)
		}
		return cluster.RoundTrip(r)
	}), &writes
}

func mustApply(t *testing.T, c client.Client, desired ...types.Object) *apply.Plan {
	t.Helper()
	plan := Must(apply.NewPlan(t.Context(), c, desired))(t)
	OK(t, plan.Execute(t.Context()))
	return plan
}

func TestApplyQosConverges(t *testing.T) {
	for _, seed := range seeds(t, 2) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			e, r := New(t), rand.New(rand.NewPCG(seed, 1))
			c, writes := countingWrites(e)
			names := []string{Name("a"), Name("B"), Name("c")}
			for _, name := range names {
				e.DeleteLater(qosNamed(name))
			}
			untangleLater(t, e, names...)
			for range 25 {
				// Any of them may preempt those before it, so the direction keeps turning.
				r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
				var desired []types.Object
				for i, name := range names {
					q := &types.V0044Qos{V0044Qos: randomQos(r, slices.Concat(names[:i], []string{"normal"})...)}
					q.Name = &name
					if len(q.Preempt.List) == 0 && !e.Has(V43) { // see TestApplyQosLeavesNoScratch
						q.Preempt.List = []string{"normal"}
					}
					desired = slices.Insert(desired, r.IntN(i+1), types.Object(q))
				}
				mustApply(t, c, desired...)
				for _, want := range desired {
					checkApplied(t, Must(client.Qos(c).Get(t.Context(), want.GetKey()))(t), want.(*types.V0044Qos))
				}
				before := writes.Load()
				Equal(t, mustApply(t, c, desired...).String(), "No changes.\n")
				Equal(t, writes.Load(), before)
				Equal(t, len(allQos(t, e)), len(names)+1)
			}
		})
	}
}

// checkApplied states the defaults and the rounding anew, so as not to trust the planner's own.
func checkApplied(t *testing.T, got, want *types.V0044Qos) {
	t.Helper()
	ints := field.All[api.V0044Uint32NoValStruct](got)
	for i, w := range field.All[api.V0044Uint32NoValStruct](want) {
		expected := *w.Value
		if !expected.Set {
			expected = api.Unlimited()
		}
		if w.Path == "priority" {
			expected = api.Uint32(expected.Number)
		}
		Equal(t, fmt.Sprint(w.Path, *ints[i].Value), fmt.Sprint(w.Path, expected))
	}
	floats := field.All[api.V0044Float64NoValStruct](got)
	for i, w := range field.All[api.V0044Float64NoValStruct](want) {
		expected := *w.Value
		if !expected.Set && w.Path == "usage_factor" {
			expected = api.Float64(1)
		}
		if g := *floats[i].Value; g.Set != expected.Set || math.Abs(g.Number-expected.Number) > 1e-6 {
			t.Fatalf("%s is %v, want %v", w.Path, g, expected)
		}
	}
	lists := field.All[api.V0044TresList](got)
	for i, w := range field.All[api.V0044TresList](want) {
		sameSet(t, *lists[i].Value, slices.DeleteFunc(slices.Clone(*w.Value), func(tres api.V0044Tres) bool { return *tres.Count < 0 }))
	}
	sameSet(t, got.Flags, want.Flags)
	sameSet(t, got.Preempt.List, want.Preempt.List)
	sameSet(t, append(got.Preempt.Mode, "DISABLED"), slices.Concat(want.Preempt.Mode, []api.V0044QosPreemptMode{"DISABLED"}))
	var description string
	var grace int64
	if want.Description != nil {
		description = *want.Description
	}
	if want.Limits.GraceTime != nil {
		grace = *want.Limits.GraceTime
	}
	Equal(t, *got.Description, description)
	Equal(t, *got.Limits.GraceTime, grace)
}

func sameSet[T any](t *testing.T, got, want []T) {
	t.Helper()
	set := func(list []T) map[string]bool {
		out := map[string]bool{}
		for _, v := range list {
			out[strings.ToLower(fmt.Sprint(v))] = true
		}
		return out
	}
	Equal(t, set(got), set(want), cmpopts.EquateEmpty())
}

func TestApplyQosReportsEveryMistakeBeforeWriting(t *testing.T) {
	e := New(t)
	c, writes := countingWrites(e)
	a, b, untracked, orphan := qosNamed("a"), qosNamed("b"), qosNamed("untracked"), qosNamed("orphan")
	a.Preempt.List, b.Preempt.List, orphan.Preempt.List = []string{"B"}, []string{"a"}, []string{"nowhere"}
	untracked.Limits.Max.Tres.Total = api.MustParseTres("gres/gpu:h100=4")
	_, err := apply.NewPlan(t.Context(), c, []types.Object{qosNamed("fine"), a, b, untracked, orphan, qosNamed("A"), qosNamed("007"), nil})
	Is(t, err, client.ErrInvalid)
	for _, cause := range []string{"a -> b -> a", "gres/gpu:h100", `"nowhere"`, "twice", `"007"`, "is nil"} {
		if !strings.Contains(err.Error(), cause) {
			t.Errorf("the error does not say %q:\n%v", cause, err)
		}
	}
	Equal(t, writes.Load(), 0)
}

// Emptying a preempt list takes three writes. Each is failed in turn, in each way.
func TestApplyQosLeavesNoScratch(t *testing.T) {
	for _, fault := range []string{"refused", "reply lost", "cancelled"} {
		for failAt := int64(1); failAt <= 3; failAt++ {
			t.Run(fmt.Sprint(fault, " at write ", failAt), func(t *testing.T) {
				e := New(t)
				desired := qosNamed(*newQos(t, e, api.V0044Qos{Preempt: api.V0044Qos_Preempt{List: []string{"normal"}}}).Name)
				if !e.Has(V43) {
					e.Needs(t, V43, Err(apply.NewPlan(t.Context(), e.Client, []types.Object{desired})))
				}
				ctx, c, _ := failingWrite(t, e, fault, failAt)
				plan := Must(apply.NewPlan(ctx, c, []types.Object{desired}))(t)
				err := plan.Execute(ctx)
				if err == nil || errors.Is(err, client.ErrNotFound) || plan.Steps[0].Done {
					t.Fatalf("got %v, with the step %+v", err, plan.Steps[0])
				}
				if fault != "refused" || failAt != 3 {
					Equal(t, len(allQos(t, e)), 2)
				}
				mustApply(t, c, desired)
				Equal(t, len(allQos(t, e)), 2)
				Equal(t, Must(client.Qos(c).Get(t.Context(), desired.GetKey()))(t).Preempt.List, []string{})
			})
		}
	}
}
