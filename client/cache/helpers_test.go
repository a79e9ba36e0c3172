package cache_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// rig is a cache on a fake cluster, with its requests on record. Env.Client goes past both.
type rig struct {
	*Env
	t      *testing.T
	ctx    context.Context
	cached *cache.Cache

	mu       sync.Mutex
	requests []string
	holds    map[string]chan struct{}
	failures []error
}

// test runs f under synctest, with a cache that polls each second and has not been started.
func test(t *testing.T, f func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Env: Fake(t), t: t, ctx: t.Context(), holds: map[string]chan struct{}{}}
		r.cached = cache.New(r.Tap(r.roundTrip), cache.Options{PollInterval: time.Second, OnError: func(err error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.failures = append(r.failures, err)
		}})
		f(r)
	})
}

// started is test with the cache running.
func started(t *testing.T, f func(*rig)) {
	t.Helper()
	test(t, func(r *rig) {
		r.start(r.ctx)
		f(r)
	})
}

func (r *rig) start(ctx context.Context) {
	go func() {
		if err := r.cached.Start(ctx); err != nil {
			r.t.Error(err)
		}
	}()
	synctest.Wait()
}

func (r *rig) roundTrip(req *http.Request, cluster http.RoundTripper) (*http.Response, error) {
	_, path, _ := strings.Cut(req.URL.Path, "v0.0.44/")
	name := req.Method + " " + strings.TrimSuffix(path, "/")
	if req.URL.Query().Has("update_time") {
		name += " if changed"
	}
	if user := req.Header.Get("X-SLURM-USER-NAME"); user != "" {
		name += " as " + user
	}
	resp, err := cluster.RoundTrip(req)
	r.mu.Lock()
	r.requests = append(r.requests, name)
	hold := r.holds[name]
	delete(r.holds, name)
	r.mu.Unlock()
	if hold != nil {
		select {
		case <-hold:
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
	}
	return resp, err
}

// hold keeps back the reply to the next such request, which the cluster has served, until release.
func (r *rig) hold(request string) (release func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	hold := make(chan struct{})
	r.holds[request] = hold
	return func() {
		close(hold)
		synctest.Wait()
	}
}

// take returns the requests since the last call.
func (r *rig) take() []string {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.requests
	r.requests = nil
	return taken
}

func (r *rig) sent(want ...string) {
	r.t.Helper()
	Equal(r.t, r.take(), want)
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// setQos makes or changes a QoS behind the cache's back.
func (r *rig) setQos(name, description string) {
	r.t.Helper()
	OK(r.t, r.Fake.Add(&types.V0044Qos{V0044Qos: api.V0044Qos{Name: &name, Description: &description}}))
}

func (r *rig) description(key types.ObjectKey, opts ...client.GetOption) string {
	r.t.Helper()
	return *Must(client.Qos(r.cached).Get(r.ctx, key, opts...))(r.t).Description
}

// qos lists the cached QoS but normal, as name=description.
func (r *rig) qos(opts ...client.ListOption) string {
	r.t.Helper()
	var all []string
	for _, q := range Must(client.Qos(r.cached).List(r.ctx, opts...))(r.t).Items {
		if *q.Name != "normal" {
			all = append(all, describe(&q))
		}
	}
	return strings.Join(all, " ")
}

func (r *rig) watch(list types.ObjectList, opts ...client.ListOption) watch.Interface {
	r.t.Helper()
	return Must(r.cached.Watch(r.ctx, list, opts...))(r.t)
}

func describe(obj any) string {
	switch obj := obj.(type) {
	case *types.V0044Qos:
		return *obj.Name + "=" + *obj.Description
	case *types.V0044Job:
		return fmt.Sprintf("%d %s%s", obj.JobId, obj.JobState, obj.Comment)
	}
	return fmt.Sprint(obj)
}

// drain returns the events that w has ready.
func drain(w watch.Interface) (events []string) {
	for {
		synctest.Wait()
		select {
		case e, open := <-w.ResultChan():
			if !open {
				return append(events, "closed")
			}
			events = append(events, fmt.Sprint(e.Type, " ", describe(e.Object)))
		default:
			return events
		}
	}
}

func (r *rig) got(w watch.Interface, want ...string) {
	r.t.Helper()
	Equal(r.t, drain(w), want)
}
