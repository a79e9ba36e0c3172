package conformance

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/manifest"
)

// converge applies a site once, checks the cluster, and wants the second plan to be empty.
func (s *sitePool) converge(t *testing.T, e *Env, w *wantedSite) *apply.Plan {
	t.Helper()
	plan := Must(apply.NewPlan(t.Context(), e.Client, w.objects, s.scope()))(t)
	t.Logf("plan:\n%s", plan)
	OK(t, plan.Execute(t.Context()))
	s.check(t, e, w, plan)
	if second := Must(apply.NewPlan(t.Context(), e.Client, w.objects, s.scope()))(t); !second.Empty() {
		t.Fatalf("the second plan is not empty:\n%s", second)
	}
	return plan
}

// checkExport wants the export to survive a manifest, and to plan to nothing even if all else is pruned.
func checkExport(t *testing.T, e *Env) {
	t.Helper()
	var text strings.Builder
	OK(t, manifest.Write(&text, Must(apply.Export(t.Context(), e.Client))(t)...))
	objects, all := Must(manifest.Read(strings.NewReader(text.String()), "export"))(t), []string{"*"}
	plan := Must(apply.NewPlan(t.Context(), e.Client, objects, apply.Prune{Qos: all, Accounts: all, Users: all, Associations: []string{"*/root"}}))(t)
	if e.Release() == "24.11" { // see TestApplyNotesWhomTheFlagReachesBelow
		plan.Notes = slices.DeleteFunc(plan.Notes, func(n apply.Note) bool { return n.Field == "flags" })
	}
	Equal(t, plan.String(), "No changes.\n")
}

// Each site is applied over the last one. Drift comes before every second site, and otherwise is repaired on its own.
func TestApplyRandomSitesConverge(t *testing.T) {
	e := New(t)
	s := newSitePool(t, e, 0)
	sites, repairs, failures, steps := seeds(t, 200), 0, 0, map[string]int{}
	for _, seed := range sites {
		s.r = rand.New(rand.NewPCG(seed, 4))
		if !t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w := s.next()
			for _, step := range s.converge(t, e, w).Steps {
				steps[fmt.Sprint(step.Action, " ", step.Kind)]++
				steps[fmt.Sprint("interim ", step.Interim)]++
			}
			s.drift(t, e, w)
			if seed%5 == 0 {
				checkExport(t, e)
			}
			if seed%2 == 1 && !s.converge(t, e, w).Empty() {
				repairs++
			}
		}) {
			if failures++; failures == 5 {
				return
			}
		}
	}
	least := len(sites) / 2 * 7 / 10
	if testing.Short() {
		least /= 2 // so few sites scatter more
	}
	if len(steps) != 14 || repairs < least {
		t.Errorf("the sites show too little: %d repairs of drift, and the steps %v", repairs, steps)
	}
}

// Each write of a change from one site to another is failed in turn. A step may take several.
func TestApplyConvergesAfterAFailureAtAnyWrite(t *testing.T) {
	e := New(t)
	faults := []string{"refused", "reply lost", "cancelled"}
	s := newSitePool(t, e, 0)
	for _, seed := range seeds(t, 1) {
		s.r = rand.New(rand.NewPCG(seed, 5))
		from, to := s.next(), s.next()
		for failAt, more := int64(1), true; more && !t.Failed(); failAt++ {
			more = false
			for i, fault := range faults {
				if e.Real() && int(failAt)%len(faults) != i {
					continue // they take turns there, to save time
				}
				t.Run(fmt.Sprintf("seed=%d/%s at write %d", seed, fault, failAt), func(t *testing.T) {
					OK(t, Must(apply.NewPlan(t.Context(), e.Client, from.objects, s.scope()))(t).Execute(t.Context()))
					ctx, c, writes := failingWrite(t, e, fault, failAt)
					plan := Must(apply.NewPlan(ctx, c, to.objects, s.scope()))(t)
					err := plan.Execute(ctx)
					more = writes.Load() >= failAt
					checkResults(t, plan, err)
					s.converge(t, e, to)
				})
			}
		}
	}
}

// checkResults wants the steps to be done up to the one that failed, and none after it.
func checkResults(t *testing.T, plan *apply.Plan, err error) {
	t.Helper()
	failed := slices.IndexFunc(plan.Steps, func(step apply.Step) bool { return !step.Done })
	Equal(t, failed >= 0, err != nil)
	if err != nil {
		Equal(t, plan.Steps[failed].Error, err.Error())
		Equal(t, slices.ContainsFunc(plan.Steps[failed+1:], func(step apply.Step) bool { return step.Done || step.Error != "" }), false)
	}
}

// failingWrite returns a client whose write number failAt meets the fault, the context to use, and the count of writes.
func failingWrite(t *testing.T, e *Env, fault string, failAt int64) (context.Context, client.Client, *atomic.Int64) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	var writes atomic.Int64
	return ctx, e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if r.Method == http.MethodGet || writes.Add(1) != failAt {
			return cluster.RoundTrip(r)
		}
		switch fault {
		case "cancelled":
			cancel()
			return cluster.RoundTrip(r)
		case "reply lost":
			_ = Must(cluster.RoundTrip(r))(t).Body.Close()
		}
		return nil, io.ErrUnexpectedEOF
	}), &writes
}
