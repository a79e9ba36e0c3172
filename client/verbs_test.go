package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func says(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one that says %q", err, text)
	}
}

func TestRequestsOfTheWrongType(t *testing.T) {
	c, ctx := Fake(t).Client, t.Context()
	for _, req := range []any{"gpu", api.V0044JobDescMsg{}, (*api.V0044Qos)(nil)} {
		err := c.Create(ctx, &types.V0044Qos{}, req)
		Is(t, err, client.ErrInvalid)
		says(t, err, "must be a v0044.V0044Qos")
	}
	OK(t, c.Create(ctx, &types.V0044Qos{}, &api.V0044Qos{Name: new("by-pointer")}))
	OK(t, c.Update(ctx, &types.V0044Qos{}, api.V0044Qos{Name: new("by-pointer"), Priority: api.Uint32(1)}))

	Is(t, c.Get(ctx, "x", nil), client.ErrInvalid)
	Is(t, c.Create(ctx, (*types.V0044Qos)(nil), nil), client.ErrInvalid)
	Is(t, c.Delete(ctx, nil), client.ErrInvalid)
	Is(t, c.List(ctx, (*types.V0044QosList)(nil)), client.ErrInvalid)
	Is(t, c.Delete(ctx, &types.V0044Tres{}), client.ErrUnsupported)
}

func TestGetReplacesTheObjectOrLeavesIt(t *testing.T) {
	c := Fake(t).Client
	obj := &types.V0044Qos{}
	obj.Flags = []api.V0044QosFlags{"NO_DECAY"}
	before := obj.DeepCopy()
	Is(t, c.Get(t.Context(), "missing", obj), client.ErrNotFound)
	Equal(t, obj, before)
	OK(t, c.Get(t.Context(), "normal", obj))
	Equal(t, len(obj.Flags), 0)
}

func TestListFilters(t *testing.T) {
	qos := client.Qos(Fake(t).Client)
	Must(qos.Create(t.Context(), api.V0044Qos{Name: new("GPU"), Flags: []api.V0044QosFlags{"NO_DECAY", "DENY_LIMIT"}}))(t)
	names := func(opts ...client.ListOption) (out string) {
		for q, err := range qos.All(t.Context(), opts...) {
			if err != nil {
				return Reason(err)
			}
			out += *q.Name + " "
		}
		return out
	}
	Equal(t, names(), "normal GPU ")
	Equal(t, names(client.MatchingFields{"name": "gpu", "flag": "no_decay"}), "GPU ")
	Equal(t, names(client.MatchingSelector(fields.ParseSelectorOrDie("flag!=NO_DECAY"))), "normal ")
	Equal(t, names(client.MatchingSelector(fields.Nothing())), "")
	Equal(t, names(client.Matching(func(q *types.V0044Qos) bool { return *q.Id == 1 })), "normal ")
	Equal(t, names(client.MatchingFields{"title": "gpu"}), "invalid")
	Equal(t, names(client.MatchingFields{"flag": "NODECAY"}), "invalid")
	Equal(t, names(client.Matching(func(*types.V0044Tres) bool { return true })), "invalid")
}

func TestErrorsAreKubernetesStatuses(t *testing.T) {
	checks := map[error]func(error) bool{
		client.ErrNotFound: apierrors.IsNotFound, client.ErrAlreadyExists: apierrors.IsAlreadyExists,
		client.ErrInvalid: apierrors.IsInvalid, client.ErrConflict: apierrors.IsConflict,
		client.ErrUnauthorized: apierrors.IsUnauthorized, client.ErrForbidden: apierrors.IsForbidden,
		client.ErrUnavailable: apierrors.IsServiceUnavailable, client.ErrUnsupported: apierrors.IsMethodNotSupported,
		client.ErrPartial: nil, client.ErrOutcomeUnknown: nil,
	}
	for reason := range checks {
		err := fmt.Errorf("wrapped: %w", &client.Error{Reason: reason, StatusCode: http.StatusNotFound})
		for other, is := range checks {
			Equal(t, errors.Is(err, other), errors.Is(reason, other))
			if is != nil && is(err) != (errors.Is(reason, other)) {
				t.Errorf("apimachinery's check for %q is wrong about %q", other, reason)
			}
		}
		Equal(t, apierrors.IsInternalError(err) || apierrors.IsTimeout(err) || apierrors.IsTooManyRequests(err), false)
	}
}

func TestErrorNamesTheCallAndWhatSlurmSaid(t *testing.T) {
	_, err := client.Qos(Fake(t).As("alice")).Create(t.Context(), api.V0044Qos{Name: new("gpu")})
	e, _ := errors.AsType[*client.Error](err)
	Equal(t, fmt.Sprintln(e.Verb, e.Kind, e.Key, e.StatusCode, e.Errors[0].ErrorNumber), "create Qos gpu 422 2002\n")
}

func TestWarningsReachTheHandler(t *testing.T) {
	var got []client.Warning
	qos := client.Qos(Fake(t).NewClient(func(cfg *client.Config) {
		cfg.OnWarning = func(_ context.Context, w client.Warning) { got = append(got, w) }
	}))
	Must(qos.Create(t.Context(), api.V0044Qos{Name: new("gpu")}))(t)
	Is(t, Err(qos.Get(t.Context(), "missing")), client.ErrNotFound)
	Equal(t, got, []client.Warning{{Verb: "get", Kind: "Qos", Key: "missing", Description: "query for qos found nothing"}})
}

func TestAWriteThatSlurmDroppedIsAnError(t *testing.T) {
	qos := client.Qos(Fake(t).Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if r.Method == http.MethodPost {
			return canned(200, "application/json", `{"errors":[]}`), nil
		}
		return cluster.RoundTrip(r)
	}))
	stored, err := qos.Update(t.Context(), "normal", api.V0044Qos{Priority: api.Uint32(5)})
	Is(t, err, client.ErrPartial)
	e, _ := errors.AsType[*client.Error](err)
	Equal(t, e.Fields, []string{"priority"})
	Equal(t, stored.Priority, api.Uint32(0))

	_, err = qos.Create(t.Context(), api.V0044Qos{Name: new("gpu")})
	Is(t, err, client.ErrOutcomeUnknown)
	Equal(t, errors.Is(err, client.ErrNotFound) || apierrors.IsNotFound(err), false)
	OK(t, Err(qos.Create(t.Context(), api.V0044Qos{Name: new("gpu")}, client.SkipReadBack)))
}

func TestConcurrentUse(t *testing.T) {
	qos := client.Qos(fake.NewClientBuilder().Build())
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			name := fmt.Sprint("q", i)
			q := api.V0044Qos{Name: &name, Preempt: api.V0044Qos_Preempt{List: []string{"normal"}}}
			created := Err(qos.Create(t.Context(), q))
			q.Preempt.List = []string{}
			if err := errors.Join(created, Err(qos.Update(t.Context(), types.ObjectKey(name), q)), Err(qos.List(t.Context()))); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	Equal(t, len(Must(qos.List(t.Context()))(t).Items), 17)
}
