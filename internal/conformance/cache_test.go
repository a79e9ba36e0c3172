package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// Were a kind's Get and List to show an object differently, it would flap in the cache.
func TestCacheServesEveryKind(t *testing.T) {
	e, ctx := New(t), t.Context()
	for _, k := range churnKinds {
		obj := object.New(k.list)
		err := e.Client.Create(ctx, obj, k.create(rand.New(rand.NewPCG(1, 0))))
		if _, isReservation := obj.(*types.V0044Reservation); isReservation && e.Lacks(V43, err) {
			continue
		}
		OK(t, err)
		t.Cleanup(func() { OK(t, e.Client.Delete(context.Background(), obj, client.WholeJob)) })
	}
	measured := []string{"ControllerPingList", "JobRecordList", "NodeResourceLayoutList", "StatisticsList"}
	for kind := range object.Scheme.KnownTypes(types.GroupVersion) {
		if !strings.HasSuffix(kind, "List") {
			continue
		}
		t.Run(kind, func(t *testing.T) {
			cached := startCache(t, e.Client, cache.Options{PollInterval: time.Hour})
			got := Must(object.Scheme.New(types.GroupVersion.WithKind(kind)))(t).(types.ObjectList)
			want := got.DeepCopyObject().(types.ObjectList)
			if slices.Contains(measured, kind) {
				Equal(t, Reason(cached.List(ctx, got)), Reason(e.Client.List(ctx, want)))
				Is(t, Err(cached.Watch(ctx, got)), client.ErrUnsupported)
				return
			}
			var diff string
			defer logIfAny(t, &diff)
			Eventually(t, "a moment without changes", func() bool {
				OK(t, cached.List(ctx, got, client.RefreshCache))
				OK(t, e.Client.List(ctx, want))
				diff = cmp.Diff(object.Objects(want), object.Objects(got))
				for _, listed := range object.Objects(want)[:min(len(object.Objects(want)), 20)] {
					for _, c := range []client.Client{e.Client, cached} {
						obj := object.New(want)
						if err := c.Get(ctx, listed.GetKey(), obj); err != nil {
							diff += err.Error()
						}
						diff += cmp.Diff(listed, obj)
					}
				}
				return diff == ""
			})
		})
	}
}

func logIfAny(t *testing.T, diff *string) {
	if *diff != "" {
		t.Log(*diff)
	}
}

func TestCacheUnderChurn(t *testing.T) {
	for _, seed := range seeds(t, 8) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { churnFake(t, seed) }) })
	}
}

func churnFake(t *testing.T, seed uint64) {
	e, r := Fake(t), rand.New(rand.NewPCG(seed, 0))
	// Enough jobs that a poll reads the changed ones singly.
	for range pick(r, 0, 40) {
		OK(t, e.Fake.Add(&types.V0044Job{}))
	}
	var mu sync.Mutex
	delays, calm := rand.New(rand.NewPCG(seed, 1)), false
	delay := func(req *http.Request) {
		mu.Lock()
		d := time.Duration(delays.Int64N(int64(pick(delays, 10*time.Millisecond, 100*time.Millisecond, 2*time.Second))))
		if calm {
			d = 0
		}
		mu.Unlock()
		select {
		case <-time.After(d):
		case <-req.Context().Done():
		}
	}
	slow := e.Tap(func(req *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		delay(req)
		defer delay(req)
		return cluster.RoundTrip(req)
	})
	opts := cache.Options{PollInterval: time.Second, ResyncInterval: pick(r, 7*time.Second, 3*time.Minute), MaxStaleness: 10 * time.Second}
	ch := newChurn(t, e, slow, opts)

	var workers sync.WaitGroup
	for worker := range uint64(4) {
		workers.Go(func() { ch.work(rand.New(rand.NewPCG(seed, 2+worker)), 30, time.Second) })
	}
	for range 2 {
		time.Sleep(time.Duration(r.Int64N(int64(30 * time.Second))))
		daemon := pick(r, fake.Slurmctld, fake.Slurmdbd, fake.Slurmrestd)
		e.Fake.Stop(daemon)
		time.Sleep(time.Duration(r.Int64N(int64(15 * time.Second))))
		e.Fake.Start(daemon)
	}
	workers.Wait()
	mu.Lock()
	calm = true
	mu.Unlock()

	time.Sleep(10 * time.Second)
	synctest.Wait()
	byState := cmp.Transformer("state", func(j *types.V0044Job) string { return fmt.Sprint(j.JobState, j.ArrayTaskString) })
	if diff := ch.difference(byState); diff != "" {
		t.Errorf("after a poll: %s", diff)
	}
	time.Sleep(opts.ResyncInterval)
	synctest.Wait()
	if diff := ch.difference(); diff != "" {
		t.Errorf("after a resync: %s", diff)
	}
	if n := ch.checked.Load(); n < 10 {
		t.Errorf("only %d writes were checked", n)
	}
}

// Were jobs/state to disagree with the records, every poll would read them again.
func TestCachePollsAQuietQueueByStatesAlone(t *testing.T) {
	e, ctx := New(t), t.Context()
	jobs, desc := client.Jobs(e.Client), churnJob()
	desc.Script, desc.MemoryPerNode = new("#!/bin/sh\nsleep 600"), api.Uint64(10)
	submit := func(req api.V0044JobSubmitReq) types.ObjectKey {
		key := Must(jobs.Create(ctx, req))(t).GetKey()
		t.Cleanup(func() { OK(t, jobs.Delete(context.Background(), key, client.WholeJob)) })
		return key
	}
	array := desc
	array.Array = new("1-9:2%1")
	running := submit(api.V0044JobSubmitReq{Job: array})
	array.Hold, desc.Hold = new(true), new(true)
	cancelled, emptied := submit(api.V0044JobSubmitReq{Job: array}), submit(api.V0044JobSubmitReq{Job: array})
	components := submit(api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{desc, desc}})

	var polls, others atomic.Int64
	cached := startCache(t, e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if strings.HasSuffix(r.URL.Path, "/jobs/state/") && r.URL.RawQuery == "" {
			polls.Add(1)
		} else {
			others.Add(1)
		}
		return cluster.RoundTrip(r)
	}), cache.Options{PollInterval: 50 * time.Millisecond})
	Must(client.Jobs(cached).List(ctx))(t)
	if !e.Real() {
		OK(t, e.Fake.StartJob(running+"_1"))
	}
	OK(t, jobs.Delete(ctx, cancelled, client.WholeJob))
	OK(t, jobs.DeleteMany(ctx, []types.ObjectKey{running + "_5", emptied + "_1", emptied + "_3", emptied + "_5", emptied + "_7", emptied + "_9"}))

	Eventually(t, "a task running", func() bool { return Must(client.Jobs(cached).Get(ctx, running+"_1"))(t).HasState("RUNNING") })
	Eventually(t, "five polls, and Gets of parts, without another request", func() bool {
		from, before := polls.Load(), others.Load()
		Eventually(t, "five polls", func() bool { return polls.Load() >= from+5 })
		for _, key := range []types.ObjectKey{running + "_1", running + "_3", running + "_9", components + "+1"} {
			Must(client.Jobs(cached).Get(ctx, key))(t)
		}
		return others.Load() == before
	})
	for _, key := range []types.ObjectKey{running + "_2", running + "_5", running + "_7", cancelled + "_3", emptied + "_3", emptied + "_9", emptied} {
		got, err := client.Jobs(cached).Get(ctx, key)
		want, wantErr := jobs.Get(ctx, key)
		if Equal(t, Reason(err), Reason(wantErr)); err == nil {
			Equal(t, fmt.Sprint(got.GetKey(), got.JobState, got.ArrayTaskString), fmt.Sprint(want.GetKey(), want.JobState, want.ArrayTaskString))
		}
	}
}
