package cache_test

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/client/interceptor"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func key(id int) types.ObjectKey { return types.ObjectKey(strconv.Itoa(id)) }

func jobDesc() api.V0044JobDescMsg {
	return api.V0044JobDescMsg{Script: new("#!/bin/sh\ntrue"), CurrentWorkingDirectory: new("/tmp"), Environment: []string{"A=b"}}
}

func arrayOf(tasks string) api.V0044JobSubmitReq {
	desc := jobDesc()
	desc.Array = &tasks
	return api.V0044JobSubmitReq{Job: desc}
}

// queue adds n pending jobs, caches the kind, and lets the first poll pass.
func (r *rig) queue(n int) {
	r.t.Helper()
	for range n {
		OK(r.t, r.Fake.Add(&types.V0044Job{}))
	}
	Must(client.Jobs(r.cached).List(r.ctx))(r.t)
	pass(time.Second)
	r.sent("GET jobs", "GET jobs/state")
}

// agree checks the cached jobs against the server's, one by one and then as a list.
func (r *rig) agree() {
	r.t.Helper()
	want := Must(client.Jobs(r.Client).List(r.ctx))(r.t).Items
	for i := range want {
		Equal(r.t, Must(client.Jobs(r.cached).Get(r.ctx, want[i].GetKey()))(r.t), &want[i])
	}
	r.listAgrees()
}

func (r *rig) listAgrees() {
	r.t.Helper()
	lines := func(c client.Client) map[string]string {
		all := map[string]string{}
		for _, j := range Must(client.Jobs(c).List(r.ctx))(r.t).Items {
			all[string(j.GetKey())] = describe(&j) + j.ArrayTaskString
		}
		return all
	}
	Equal(r.t, lines(r.cached), lines(r.Client))
}

func TestJobPollReadsWhatChanged(t *testing.T) {
	started(t, func(r *rig) {
		r.queue(30)
		w := r.watch(&types.V0044JobList{})
		Equal(r.t, len(drain(w)), 30)

		OK(r.t, r.Fake.FinishJob("3", 0))
		OK(r.t, r.Fake.Add(&types.V0044Job{}))
		pass(time.Second)
		r.sent("GET jobs/state", "GET job/3", "GET job/31")
		r.got(w, "MODIFIED 3 [COMPLETED]", "ADDED 31 [PENDING]")

		OK(r.t, r.Fake.PurgeJob("3"))
		pass(time.Second)
		r.sent("GET jobs/state")
		r.got(w, "DELETED 3 [COMPLETED]")

		for id := 10; id < 20; id++ {
			OK(r.t, r.Fake.StartJob(key(id)))
		}
		pass(time.Second)
		r.sent("GET jobs/state", "GET jobs")
		Equal(r.t, len(drain(w)), 10)
		r.agree()
		r.sent()
	})
}

func TestResyncFindsOtherChangesAndHoldsNothingUp(t *testing.T) {
	started(t, func(r *rig) {
		r.queue(10)
		w := r.watch(&types.V0044JobList{})
		drain(w)
		Must(client.Jobs(r.Client).Update(r.ctx, "1", api.V0044JobDescMsg{Comment: new("x")}))(r.t)
		release := r.hold("GET jobs")
		pass(5 * time.Minute)
		OK(r.t, r.Fake.StartJob("2"))
		pass(time.Second)
		r.got(w, "MODIFIED 2 [RUNNING]")
		release()
		r.got(w, "MODIFIED 1 [PENDING]x")
		r.agree()
	})
}

func TestFailingResyncIsNotSilent(t *testing.T) {
	test(t, func(r *rig) {
		var lists int
		r.cached = cache.New(r.Tap(func(req *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if strings.HasSuffix(req.URL.Path, "/jobs/") {
				if lists++; lists > 1 {
					return nil, context.DeadlineExceeded
				}
			}
			return cluster.RoundTrip(req)
		}), cache.Options{})
		r.start(r.ctx)
		r.agree()
		pass(6 * time.Minute)
		r.agree()
		pass(time.Second)
		Is(r.t, Err(client.Jobs(r.cached).List(r.ctx)), client.ErrUnavailable)
	})
}

func TestArraysAndComponents(t *testing.T) {
	started(t, func(r *rig) {
		r.queue(40)
		direct := client.Jobs(r.Client)
		Must(direct.Create(r.ctx, arrayOf("1-5")))(r.t)
		Must(direct.Create(r.ctx, api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{jobDesc(), jobDesc()}}))(r.t)
		pass(time.Second)
		r.sent("GET jobs/state", "GET job/41", "GET job/42", "GET job/43")

		OK(r.t, r.Fake.StartJob("41_2"))
		pass(time.Second)
		r.sent("GET jobs/state", "GET job/41", "GET job/44")
		OK(r.t, direct.Delete(r.ctx, "41_4"))
		pass(2 * time.Second)
		r.sent("GET jobs/state", "GET job/41", "GET jobs/state")

		for _, spelling := range []types.ObjectKey{"41_1", "41_2", "42+1"} {
			Equal(r.t, Must(client.Jobs(r.cached).Get(r.ctx, spelling))(r.t), Must(direct.Get(r.ctx, spelling))(r.t))
		}
		r.agree()
	})
}

func TestJobWritesAreSeenAtOnce(t *testing.T) {
	comment := api.V0044JobDescMsg{Comment: new("x")}
	// 41 is an array whose task 2 runs as 44; 42 and 43 are one heterogeneous job.
	writes := map[string]func(context.Context, client.Client) error{
		"array": func(ctx context.Context, c client.Client) error {
			return Err(client.Jobs(c).Create(ctx, arrayOf("1-2")))
		},
		"components": func(ctx context.Context, c client.Client) error {
			return Err(client.Jobs(c).Create(ctx, api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{jobDesc(), jobDesc()}}))
		},
		"submit blind": func(ctx context.Context, c client.Client) error {
			return Err(client.Jobs(c).Create(ctx, api.V0044JobSubmitReq{Job: jobDesc()}, client.SkipReadBack))
		},
		"cancel many": func(ctx context.Context, c client.Client) error {
			return client.Jobs(c).DeleteMany(ctx, []types.ObjectKey{"1", "41_2", "41_3"})
		},
		"bindings": func(ctx context.Context, c client.Client) error {
			return Err(c.API().SlurmV0044PostJobWithResponse(ctx, "1", comment))
		},
	}
	for _, key := range []types.ObjectKey{"1", "41", "44", "41_2", "43", "42+1"} {
		for name, opts := range map[string][]client.UpdateOption{
			"": nil, " whole": {client.WholeJob}, " blind": {client.SkipReadBack}, " whole blind": {client.WholeJob, client.SkipReadBack},
		} {
			writes["update "+string(key)+name] = func(ctx context.Context, c client.Client) error {
				return Err(client.Jobs(c).Update(ctx, key, comment, opts...))
			}
		}
		writes["cancel "+string(key)] = func(ctx context.Context, c client.Client) error { return client.Jobs(c).Delete(ctx, key) }
		writes["cancel whole "+string(key)] = func(ctx context.Context, c client.Client) error {
			return client.Jobs(c).Delete(ctx, key, client.WholeJob)
		}
	}
	for name, write := range writes {
		for _, check := range []func(*rig){(*rig).agree, (*rig).listAgrees} {
			t.Run(name, func(t *testing.T) {
				started(t, func(r *rig) {
					OK(r.t, r.Fake.Add(&types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 1}}, &types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 40}}))
					Must(client.Jobs(r.Client).Create(r.ctx, arrayOf("1-5")))(r.t)
					Must(client.Jobs(r.Client).Create(r.ctx, api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{jobDesc(), jobDesc()}}))(r.t)
					OK(r.t, r.Fake.StartJob("41_2"))
					for id := range int64(10) {
						OK(r.t, r.Fake.Add(&types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 10 + id}}))
					}
					r.listAgrees()
					pass(time.Second)
					OK(r.t, write(r.ctx, r.cached))
					check(r)
				})
			})
		}
	}
}

func TestWholeJobUpdateDuringTheFirstList(t *testing.T) {
	started(t, func(r *rig) {
		Must(client.Jobs(r.Client).Create(r.ctx, api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{jobDesc(), jobDesc()}}))(r.t)
		release := r.hold("GET jobs")
		go r.watch(&types.V0044JobList{})
		synctest.Wait()
		Must(client.Jobs(r.cached).Update(r.ctx, "1", api.V0044JobDescMsg{Comment: new("x")}, client.WholeJob))(r.t)
		release()
		r.agree()
	})
}

func TestPlainJobWritesLeaveTheRestInMemory(t *testing.T) {
	started(t, func(r *rig) {
		r.queue(10)
		jobs := client.Jobs(r.cached)
		Must(jobs.Create(r.ctx, api.V0044JobSubmitReq{Job: jobDesc()}))(r.t)
		Must(jobs.Hold(r.ctx, "1"))(r.t)
		OK(r.t, jobs.Delete(r.ctx, "2"))
		r.take()
		r.agree()
		r.sent("GET job/2")
	})
}

func TestSubmitWithoutItsReadBackStoresNoStub(t *testing.T) {
	test(t, func(r *rig) {
		fail := false
		r.cached = cache.New(r.Tap(func(req *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if fail && req.Method == http.MethodGet {
				return nil, context.DeadlineExceeded
			}
			return cluster.RoundTrip(req)
		}), cache.Options{PollInterval: time.Hour})
		r.agree()
		fail = true
		Equal(r.t, Must(client.Jobs(r.cached).Create(r.ctx, api.V0044JobSubmitReq{Job: jobDesc()}))(r.t).JobId, 1)
		fail = false
		r.agree()
	})
}

// With PrivateData=jobs, Slurm lists the states of jobs that it will not show.
func TestHiddenJobIsAskedForOnce(t *testing.T) {
	test(t, func(r *rig) {
		r.cached = cache.New(interceptor.NewClient(r.Tap(r.roundTrip), interceptor.Funcs{
			List: func(ctx context.Context, c client.Client, list types.ObjectList, opts ...client.ListOption) error {
				err := c.List(ctx, list, opts...)
				if states, ok := list.(*types.V0044JobStateList); ok {
					states.Items = append(states.Items, types.V0044JobState{V0044JobStateEntry: api.V0044JobStateEntry{JobId: "99"}})
				}
				return err
			},
		}), cache.Options{PollInterval: time.Second})
		r.start(r.ctx)
		r.agree()
		pass(3 * time.Second)
		r.sent("GET jobs", "GET jobs/state", "GET job/99", "GET jobs/state", "GET jobs/state")
	})
}

func TestWaitingSharesOnePoll(t *testing.T) {
	started(t, func(r *rig) {
		const jobs = 1000
		r.queue(jobs)
		var waiters sync.WaitGroup
		for id := range jobs {
			waiters.Go(func() { Equal(r.t, Must(client.Jobs(r.cached).Wait(r.ctx, key(id+1)))(r.t).IsSuccessful(), true) })
		}
		pass(time.Second)
		for id := range jobs {
			OK(r.t, r.Fake.FinishJob(key(id+1), 0))
		}
		pass(time.Second)
		r.sent("GET jobs/state", "GET jobs/state", "GET jobs")
		waiters.Wait()
		for _, request := range r.take() {
			Equal(r.t, request, "GET jobs/state")
		}
	})
}

func TestStalledWatchEndsWithAnError(t *testing.T) {
	test(t, func(r *rig) {
		// Each list holds 100 new QoS, and none of the last list's.
		next := 0
		r.cached = cache.New(interceptor.NewClient(r.Client, interceptor.Funcs{
			List: func(_ context.Context, _ client.Client, list types.ObjectList, _ ...client.ListOption) error {
				for range 100 {
					next++
					items := &list.(*types.V0044QosList).Items
					*items = append(*items, types.V0044Qos{V0044Qos: api.V0044Qos{Name: new(strconv.Itoa(next))}})
				}
				return nil
			},
		}), cache.Options{PollInterval: time.Second})
		r.start(r.ctx)
		w := r.watch(&types.V0044QosList{})
		pass(100 * time.Second)
		var last watch.Event
		for last = range w.ResultChan() {
		}
		Equal(r.t, last.Type, watch.Error)
		Equal(r.t, last.Object.(*metav1.Status).Reason, metav1.StatusReasonServiceUnavailable)
	})
}
