package faultmatrix

import (
	"context"
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// heldJob asks for a job that never runs.
func heldJob(name string) api.V0044JobSubmitReq {
	return api.V0044JobSubmitReq{Script: new("#!/bin/sh\ntrue\n"), Job: api.V0044JobDescMsg{
		Name: &name, Hold: new(true), CurrentWorkingDirectory: new("/tmp"), Environment: []string{"PATH=/bin"}, StandardOutput: new("/dev/null"),
	}}
}

func (s *site) submit(name string) types.ObjectKey {
	return Must(client.Jobs(s.Client).Create(s.t.Context(), heldJob(name)))(s.t).GetKey()
}

func (s *site) jobsNamed(name string) []types.V0044Job {
	return Must(client.Jobs(s.Client).List(s.t.Context(), client.MatchingFields{"name": name}))(s.t).Items
}

// onJob makes a write of a verb that acts on a new job.
func onJob(run func(ctx context.Context, jobs client.JobInterface, key types.ObjectKey, name string) error, done func(*types.V0044Job) bool) func(*site) write {
	return func(s *site) write {
		name := Name("job")
		key := s.submit(name)
		return write{
			run:     func(ctx context.Context, c client.Client) error { return run(ctx, client.Jobs(c), key, name) },
			effects: shown(s, client.Jobs, key, done),
		}
	}
}

func jobWrites() map[string]func(*site) write {
	type key = types.ObjectKey
	cancelled := (*types.V0044Job).IsFinished
	return map[string]func(*site) write{
		"Job.Create": func(s *site) write {
			name := Name("job")
			return write{
				run: func(ctx context.Context, c client.Client) error {
					return Err(client.Jobs(c).Create(ctx, heldJob(name)))
				},
				effects: func() int { return len(s.jobsNamed(name)) },
			}
		},
		"Job.Update": onJob(func(ctx context.Context, jobs client.JobInterface, k key, _ string) error {
			return Err(jobs.Update(ctx, k, api.V0044JobDescMsg{Comment: new("new")}))
		}, func(j *types.V0044Job) bool { return j.Comment == "new" }),
		"Job.Delete": onJob(func(ctx context.Context, jobs client.JobInterface, k key, _ string) error {
			return jobs.Delete(ctx, k)
		}, cancelled),
		"Job.DeleteMany": onJob(func(ctx context.Context, jobs client.JobInterface, k key, _ string) error {
			return jobs.DeleteMany(ctx, []key{k})
		}, cancelled),
		"Job.DeleteMatching": onJob(func(ctx context.Context, jobs client.JobInterface, _ key, name string) error {
			return Err(jobs.DeleteMatching(ctx, client.MatchingFields{"name": name}))
		}, cancelled),
		"Job.Release": onJob(func(ctx context.Context, jobs client.JobInterface, k key, _ string) error {
			return Err(jobs.Release(ctx, k))
		}, func(j *types.V0044Job) bool { return !j.Hold }),
		"Job.Requeue":      requeue,
		"Job.Signal":       signal,
		"Job.Allocate":     allocation,
		"JobRecord.Update": recordUpdate,
	}
}

// requeue is a write that slurmrestd serves as a GET.
func requeue(s *site) write {
	key := s.submit(Name("job"))
	OK(s.t, client.Jobs(s.Client).Delete(s.t.Context(), key))
	return write{
		run:     func(ctx context.Context, c client.Client) error { return Err(client.Jobs(c).Requeue(ctx, key)) },
		effects: func() int { return int(Must(client.Jobs(s.Client).Get(s.t.Context(), key))(s.t).RestartCnt) },
	}
}

func signal(s *site) write {
	if s.running == "" {
		req := heldJob(Name("job"))
		req.Script, req.Job.Hold = new("#!/bin/sh\nsleep 600\n"), nil
		job := Must(client.Jobs(s.Client).Create(s.t.Context(), req))(s.t)
		s.DeleteLater(job)
		if s.running = job.GetKey(); !s.Real() {
			OK(s.t, s.Fake.StartJob(s.running))
		}
		runs := shown(s, client.Jobs, s.running, func(j *types.V0044Job) bool { return j.HasState("RUNNING") })
		Eventually(s.t, "the job starting", func() bool { return runs() == 1 })
	}
	return write{run: func(ctx context.Context, c client.Client) error { return client.Jobs(c).Signal(ctx, s.running, "CONT") }}
}

// allocation counts the jobs that still hold resources, and then frees them for the next.
func allocation(s *site) write {
	// Slurm grants nothing at once while the node is still ending the last one.
	ending := shown(s, client.Nodes, "n0", func(n *types.V0044Node) bool { return slices.Contains(n.State, "COMPLETING") })
	Eventually(s.t, "n0 being free", func() bool { return ending() == 0 })
	name := Name("job")
	req := api.V0044JobDescMsg{Name: &name, CurrentWorkingDirectory: new("/tmp")}
	return write{
		run: func(ctx context.Context, c client.Client) error { return Err(client.Jobs(c).Allocate(ctx, req)) },
		effects: func() int {
			return len(Must(client.Jobs(s.Client).DeleteMatching(s.t.Context(), client.MatchingFields{"name": name}))(s.t))
		},
		grace: 5 * time.Second, recovers: true,
	}
}

// recordUpdate uses one record for all, since accounting takes seconds to hear of a job.
func recordUpdate(s *site) write {
	if s.record == "" {
		s.record = s.submit(Name("job"))
		OK(s.t, client.Jobs(s.Client).Delete(s.t.Context(), s.record))
		ended := shown(s, client.JobRecords, s.record, (*types.V0044JobRecord).IsFinished)
		Eventually(s.t, "the job's record", func() bool { return ended() == 1 })
	}
	text := Name("extra")
	return write{
		run: func(ctx context.Context, c client.Client) error {
			return Err(client.JobRecords(c).Update(ctx, s.record, api.V0044JobModify{Extra: &text}))
		},
		effects: shown(s, client.JobRecords, s.record, func(r *types.V0044JobRecord) bool { return r.Extra == text }),
	}
}
