package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

type jobDesc = api.V0044JobDescMsg

// jobLab is a cluster whose jobs are cancelled when the test ends.
type jobLab struct {
	*Env
	t    *testing.T
	jobs client.JobInterface
}

func newJobLab(t *testing.T) *jobLab { return jobLabOn(t, New(t)) }

func jobLabOn(t *testing.T, e *Env) *jobLab { return &jobLab{e, t, client.Jobs(e.Client)} }

// complete adds the fields that every job needs.
func (*jobLab) complete(d jobDesc) jobDesc {
	d.CurrentWorkingDirectory, d.Environment, d.StandardOutput = new("/tmp"), []string{"PATH=/usr/bin:/bin"}, new("/dev/null")
	return d
}

func (l *jobLab) request(command string, d jobDesc) api.V0044JobSubmitReq {
	return api.V0044JobSubmitReq{Script: new("#!/bin/sh\n" + command + "\n"), Job: l.complete(d)}
}

func (l *jobLab) create(as client.JobInterface, req api.V0044JobSubmitReq) *types.V0044Job {
	l.t.Helper()
	j := Must(as.Create(l.t.Context(), req))(l.t)
	l.cancelLater(j.GetKey())
	return j
}

func (l *jobLab) cancelLater(key types.ObjectKey) {
	l.t.Cleanup(func() {
		err := l.jobs.Delete(context.Background(), key, client.WholeJob)
		if !errors.Is(err, client.ErrNotFound) {
			OK(l.t, err)
			Must(l.jobs.Wait(context.Background(), key))(l.t)
		}
	})
}

// submit returns the key of a job that would run for long.
func (l *jobLab) submit(d jobDesc) types.ObjectKey {
	l.t.Helper()
	return l.create(l.jobs, l.request("sleep 600", d)).GetKey()
}

func (l *jobLab) held() types.ObjectKey { return l.submit(jobDesc{Hold: new(true)}) }

func (l *jobLab) hetJob(components int) *types.V0044Job {
	req := api.V0044JobSubmitReq{Script: new("#!/bin/sh\nsleep 600\n")}
	for i := range components {
		req.Jobs = append(req.Jobs, l.complete(jobDesc{Hold: new(true), Name: new(fmt.Sprint("part", i))}))
	}
	return l.create(l.jobs, req)
}

func (l *jobLab) get(key types.ObjectKey) *types.V0044Job {
	l.t.Helper()
	return Must(l.jobs.Get(l.t.Context(), key))(l.t)
}

// start starts jobs on the fake, and waits for Slurm to.
func (l *jobLab) start(keys ...types.ObjectKey) {
	l.t.Helper()
	for _, key := range keys {
		if !l.Real() {
			OK(l.t, l.Fake.StartJob(key))
		}
		Eventually(l.t, "starting "+string(key), func() bool { return l.get(key).HasState("RUNNING") })
	}
}

// awaitIdle waits out the jobs that were cancelled before. A node on which one
// is still completing grants no allocation.
func (l *jobLab) awaitIdle() {
	l.t.Helper()
	Eventually(l.t, "earlier jobs to end", func() bool {
		return len(l.selected(client.MatchingFields{"state": "COMPLETING"})) == 0
	})
}

// exits does on the fake what the script does on Slurm.
func (l *jobLab) exits(key types.ObjectKey, code uint8) {
	if !l.Real() {
		OK(l.t, l.Fake.FinishJob(key, code))
	}
}

// states returns the base state of each key, or the reason why it cannot be read.
func (l *jobLab) states(keys ...types.ObjectKey) (states []string) {
	for _, key := range keys {
		if j, err := l.jobs.Get(l.t.Context(), key); err != nil {
			states = append(states, Reason(err))
		} else {
			states = append(states, string(j.BaseState()))
		}
	}
	return states
}

func (l *jobLab) selected(fields client.MatchingFields) []types.ObjectKey {
	l.t.Helper()
	return sortedJobKeys(Must(l.jobs.List(l.t.Context(), fields))(l.t).Items)
}

func sortedJobKeys[T any, P interface {
	*T
	types.Object
}](items []T) (keys []types.ObjectKey) {
	for i := range items {
		keys = append(keys, P(&items[i]).GetKey())
	}
	return jobKeys(keys...)
}

func jobKeys(keys ...types.ObjectKey) []types.ObjectKey { return slices.Sorted(slices.Values(keys)) }

func exitStatusOf(status int, ok bool) string {
	if !ok {
		return "none"
	}
	return fmt.Sprint(status)
}

func fieldsNamedBy(err error) []string {
	if e, ok := errors.AsType[*client.Error](err); ok {
		return e.Fields
	}
	return nil
}
