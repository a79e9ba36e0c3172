package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func batchJob(edit func(*api.V0044JobDescMsg)) api.V0044JobSubmitReq {
	req := api.V0044JobSubmitReq{Script: new("#!/bin/sh\ntrue\n")}
	req.Job.CurrentWorkingDirectory, req.Job.Environment = new("/tmp"), []string{"PATH=/bin"}
	if edit != nil {
		edit(&req.Job)
	}
	return req
}

func submitted(t *testing.T, c client.Client, array string) types.ObjectKey {
	t.Helper()
	return Must(client.Jobs(c).Create(t.Context(), batchJob(func(d *api.V0044JobDescMsg) { d.Array = &array })))(t).GetKey()
}

func TestJobRequestsThatSlurmWouldMisread(t *testing.T) {
	type desc = api.V0044JobDescMsg
	e := Fake(t)
	key := submitted(t, e.Client, "")
	jobs := client.Jobs(e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodGet {
			t.Errorf("sent %s %s", r.Method, r.URL)
		}
		return cluster.RoundTrip(r)
	}))
	refused := func(err error, field string) {
		t.Helper()
		Is(t, err, client.ErrInvalid)
		got, _ := errors.AsType[*client.Error](err)
		Equal(t, got.Fields, []string{field})
		Equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
	for field, edit := range map[string]func(*desc){
		"cpus_per_task":             func(d *desc) { d.CpusPerTask = new(int64(65538)) },
		"tasks_per_node":            func(d *desc) { d.TasksPerNode = new(int64(-1)) },
		"tasks":                     func(d *desc) { d.Tasks = new(int64(0)) },
		"minimum_nodes":             func(d *desc) { d.MinimumNodes = new(int64(1<<32 + 2)) },
		"threads_per_core":          func(d *desc) { d.ThreadsPerCore = new(int64(65534)) },
		"nice":                      func(d *desc) { d.Nice = new(int64(1 << 31)) },
		"time_limit":                func(d *desc) { d.TimeLimit.Number = 5 },
		"hold":                      func(d *desc) { d.Hold, d.Priority = new(true), api.Uint32(5) },
		"memory_per_cpu":            func(d *desc) { d.MemoryPerCpu, d.MemoryPerNode = api.Uint64(1), api.Uint64(1) },
		"environment":               func(d *desc) { d.Environment = []string{"A=b", "hunter2"} },
		"current_working_directory": func(d *desc) { d.CurrentWorkingDirectory = new("~/work") },
		"kill_warning_signal":       func(d *desc) { d.KillWarningSignal = new("SIGUSR") },
		"flags[0]":                  func(d *desc) { d.Flags = append(d.Flags, "BOGUS") },
	} {
		refused(Err(jobs.Create(t.Context(), batchJob(edit))), "job."+field)
		var d desc
		edit(&d)
		refused(Err(jobs.Update(t.Context(), key, d)), field)
	}

	whole := batchJob(nil).Job
	array := batchJob(func(d *desc) { d.Array = new("1-2") }).Job
	for i, c := range []struct {
		field string
		req   api.V0044JobSubmitReq
	}{
		{"script", api.V0044JobSubmitReq{Job: whole}},
		{"script", api.V0044JobSubmitReq{Job: whole, Script: new("true")}},
		{"script", batchJob(func(d *desc) { d.Script = new("#!/bin/false") })},
		{"job.environment", batchJob(func(d *desc) { d.Environment = []string{} })},
		{"job.current_working_directory", batchJob(func(d *desc) { d.CurrentWorkingDirectory = nil })},
		{"job.group_id", batchJob(func(d *desc) { d.UserId = new("alice") })},
		{"job", api.V0044JobSubmitReq{Script: new("#!/bin/sh"), Job: whole, Jobs: []desc{whole}}},
		{"jobs[1].array", api.V0044JobSubmitReq{Script: new("#!/bin/sh"), Jobs: []desc{whole, array}}},
		{"jobs", api.V0044JobSubmitReq{Script: new("#!/bin/sh"), Jobs: slices.Repeat([]desc{whole}, 129)}},
	} {
		t.Log(i)
		refused(Err(jobs.Create(t.Context(), c.req)), c.field)
	}
	refused(Err(jobs.Update(t.Context(), key, desc{Script: new("#!/bin/sh")})), "script")
	refused(Err(jobs.Update(t.Context(), key, desc{Array: new("2")})), "array")
	Is(t, client.Qos(e.Client).Delete(t.Context(), "normal", client.Signal("USR1")), client.ErrInvalid)
}

func TestJobCreateReturnsItsIDWhateverFollows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		var warnings []string
		e.Config.OnWarning = func(_ context.Context, w client.Warning) { warnings = append(warnings, w.Description) }
		c := e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			defer e.Fake.Stop(fake.Slurmctld)
			return cluster.RoundTrip(r)
		})
		Equal(t, submitted(t, c, ""), "1")
		Equal(t, strings.HasPrefix(strings.Join(warnings, ""), "created as 1, but"), true)
	})
	beside := replying(t, 500, jsonType, `{"job_id":7,"errors":[{"error_number":9207}]}`)
	Equal(t, submitted(t, beside, ""), "7")
	Is(t, Err(client.Jobs(replying(t, 200, jsonType, `{}`)).Create(t.Context(), batchJob(nil))), client.ErrOutcomeUnknown)
}

func TestJobRepliesThatBreakTheSpec(t *testing.T) {
	c := replying(t, 200, jsonType, "{\"jobs\":[{\"job_id\":1,\"name\":\"caf\xe9\xff\",\"job_resources\":null,"+
		`"priority":{"set":true,"number":4000000000}},{"job_id":2}],"last_update":{"set":true,"number":5}}`)
	list := Must(client.Jobs(c).List(t.Context()))(t)
	Equal(t, fmt.Sprint(len(list.Items), list.Items[0].Priority, list.Items[0].Name[:3], list.LastUpdate.Unix()), "2 4000000000caf5")

	empty := replying(t, 200, jsonType, `{}`)
	Is(t, Err(client.Jobs(empty).List(t.Context(), client.IfChangedSince(time.Now()))), client.ErrUnavailable)
	Is(t, Err(client.Jobs(empty).Get(t.Context(), "1_1")), client.ErrUnavailable)
	Is(t, Err(client.JobRecords(empty).Get(t.Context(), "1")), client.ErrUnavailable)
	Is(t, client.Jobs(c).Delete(t.Context(), "1"), client.ErrOutcomeUnknown)
}

// waitInBackground returns what a Wait comes to, as text, or "waiting".
func waitInBackground(t *testing.T, c client.Client, key types.ObjectKey) (after func(time.Duration) string) {
	done, outcome := make(chan string, 1), "waiting"
	go func() {
		if j, err := client.Jobs(c).Wait(t.Context(), key); err != nil {
			done <- Reason(err)
		} else {
			done <- fmt.Sprint(j.ArrayTaskId, " ", j.BaseState())
		}
	}()
	return func(d time.Duration) string {
		select {
		case outcome = <-done:
		case <-time.After(d):
		}
		return outcome
	}
}

func TestJobWait(t *testing.T) {
	for _, cached := range []bool{false, true} {
		run := func(name, array string, test func(*testing.T, *fake.Cluster, client.Client)) {
			t.Run(fmt.Sprint(name, "/cached=", cached), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					cluster := fake.NewCluster()
					c := cluster.Client()
					if cached {
						c = cache.New(c, cache.Options{})
					}
					submitted(t, c, array)
					test(t, cluster, c)
				})
			})
		}
		run("through outages, a requeue and COMPLETING", "", func(t *testing.T, cluster *fake.Cluster, c client.Client) {
			after := waitInBackground(t, c, "1")
			OK(t, cluster.StartJob("1"))
			for _, d := range []fake.Daemon{fake.Slurmctld, fake.Slurmrestd} {
				cluster.Stop(d)
				Equal(t, after(time.Hour), "waiting")
				cluster.Start(d)
			}
			j := Must(client.Jobs(c).Get(t.Context(), "1", client.SkipCache))(t)
			j.JobState = []api.V0044JobInfoJobState{"FAILED", "COMPLETING"}
			OK(t, cluster.Add(j))
			Equal(t, after(time.Minute), "waiting")
			OK(t, cluster.RequeueJob("1"))
			Equal(t, after(time.Minute), "waiting")
			OK(t, cluster.FinishJob("1", 0))
			Equal(t, after(time.Minute), "unset COMPLETED")
		})
		run("purged", "", func(t *testing.T, cluster *fake.Cluster, c client.Client) {
			OK(t, errors.Join(cluster.EndJob("1", "TIMEOUT"), cluster.PurgeJob("1")))
			time.Sleep(time.Minute)
			cluster.Stop(fake.Slurmdbd)
			Equal(t, waitInBackground(t, c, "1")(time.Hour), "unavailable")
			after := waitInBackground(t, c, "1")
			Equal(t, after(time.Minute), "waiting")
			cluster.Start(fake.Slurmdbd)
			Equal(t, after(time.Minute), "unset TIMEOUT")
		})
		run("a failed task that was purged", "1-3", func(t *testing.T, cluster *fake.Cluster, c client.Client) {
			OK(t, errors.Join(cluster.FinishJob("1_1", 1), cluster.PurgeJob("1_1"), cluster.StartJob("1_2"), cluster.FinishJob("1_3", 0)))
			after := waitInBackground(t, c, "1")
			Equal(t, after(time.Minute), "waiting")
			OK(t, cluster.FinishJob("1_2", 0))
			Equal(t, after(time.Minute), "1 FAILED")
		})
		run("a failed task that was purged, while accounting is down", "1-2", func(t *testing.T, cluster *fake.Cluster, c client.Client) {
			OK(t, errors.Join(cluster.FinishJob("1_1", 1), cluster.PurgeJob("1_1"), cluster.FinishJob("1_2", 0)))
			cluster.Stop(fake.Slurmdbd)
			Equal(t, waitInBackground(t, c, "1")(time.Hour), "unavailable")
			after := waitInBackground(t, c, "1")
			Equal(t, after(time.Minute), "waiting")
			cluster.Start(fake.Slurmdbd)
			Equal(t, after(time.Minute), "1 FAILED")
		})
		run("a task cancelled before it starts", "1-3", func(t *testing.T, _ *fake.Cluster, c client.Client) {
			after := waitInBackground(t, c, "1_2")
			Equal(t, after(time.Minute), "waiting")
			OK(t, client.Jobs(c).Delete(t.Context(), "1_2"))
			Equal(t, after(time.Minute), "2 CANCELLED")
		})
	}
}

func TestJobWaitBacksOffAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gets := 0
		c := fake.NewClientBuilder().WithObjects(&types.V0044Job{}).WithInterceptorFuncs(interceptor.Funcs{
			Get: func(ctx context.Context, c client.Client, key types.ObjectKey, obj types.Object, opts ...client.GetOption) error {
				gets++
				return c.Get(ctx, key, obj, opts...)
			},
		}).Build()
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
		defer cancel()
		began := time.Now()
		Is(t, Err(client.Jobs(c).Wait(ctx, "1")), context.DeadlineExceeded)
		if took := time.Since(began); took != 10*time.Minute || gets < 100 || gets > 140 {
			t.Errorf("%d polls in %v, want one every 5 or 6 seconds", gets, took)
		}
	})
}

func TestJobRecordFiltersGoToTheServer(t *testing.T) {
	var query string
	c := Fake(t).Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		query = r.URL.Query().Encode()
		return cluster.RoundTrip(r)
	})
	Must(client.JobRecords(c).List(t.Context(), client.During(time.Unix(100, 0), time.Time{}),
		client.MatchingFields{"user": "alice", "account": "physics", "qos": "normal", "state": "failed"}))(t)
	Equal(t, query, "account=physics&disable_truncate_usage_time=true&end_time=4294967293&qos=1&show_duplicates=true"+
		"&start_time=100&state=FAILED&usage_time_as_submit_time=true&users=alice")
	Must(client.JobRecords(c).List(t.Context(), client.MatchingFields{"het_job_id": "43"}))(t)
	Equal(t, query, "disable_truncate_usage_time=true&show_duplicates=true&start_time=1&step=43&usage_time_as_submit_time=true&whole_hetjob=true")
}

func TestJobAllocateThatCannotBeGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		slow := e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			time.Sleep(30 * time.Second)
			return cluster.RoundTrip(r)
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		Is(t, Err(client.Jobs(slow).Allocate(ctx, batchJob(nil).Job)), client.ErrOutcomeUnknown)
		Equal(t, time.Since(began), 6*time.Second)
		time.Sleep(2 * time.Minute) // it goes on trying
		Equal(t, Must(client.Jobs(e.Client).Get(t.Context(), "1"))(t).BaseState(), "CANCELLED")
	})
}

func ExampleJobs() {
	ctx, cluster := context.Background(), fake.NewCluster()
	cluster.RunJobs(func(*types.V0044Job) fake.Run { return fake.Run{ExitCode: 3} })
	jobs := client.Jobs(cluster.Client())

	job, err := jobs.Create(ctx, api.V0044JobSubmitReq{
		Script: new("#!/bin/sh\nexit 3\n"),
		Job:    api.V0044JobDescMsg{CurrentWorkingDirectory: new("/tmp"), Environment: []string{"PATH=/usr/bin:/bin"}},
	})
	if err != nil {
		panic(err)
	}
	if job, err = jobs.Wait(ctx, job.GetKey()); err != nil {
		panic(err)
	}
	status, _ := job.ExitStatus()
	fmt.Println(job.BaseState(), status)
	// Output: FAILED 3
}
