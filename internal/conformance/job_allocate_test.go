package conformance

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestJobAllocate(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	j := Must(l.jobs.Allocate(ctx, api.V0044JobAllocReq{Job: l.complete(jobDesc{Name: new("shell"), MinimumCpus: new(int64(2))})}))(t)
	l.cancelLater(j.GetKey())
	Equal(t, fmt.Sprint(j.BaseState(), j.Name, j.Nodes, j.Cpus, j.BatchFlag), "RUNNINGshelln02 false")
	Is(t, Err(l.jobs.Allocate(ctx, api.V0044JobAllocReq{Job: l.complete(jobDesc{Partition: new("cloud"), Immediate: new(true)})})), client.ErrInvalid)
}

// whenQueued calls do, from another goroutine, with the job of this name once there is one.
func (l *jobLab) whenQueued(name string, do func(types.ObjectKey)) {
	done := make(chan struct{})
	l.t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ctx := l.t.Context(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			if list, err := l.jobs.List(ctx, client.MatchingFields{"name": name}); err == nil && len(list.Items) > 0 {
				do(list.Items[0].GetKey())
				return
			}
		}
	}()
}

func TestJobAllocateLeavesNothingQueued(t *testing.T) {
	l, name := newJobLab(t), Name("queued")
	d := l.complete(jobDesc{Name: &name, Partition: new("cloud")})
	ctx, cancel := context.WithCancel(t.Context())
	l.whenQueued(name, func(types.ObjectKey) { cancel() })
	Is(t, Err(l.jobs.Allocate(ctx, api.V0044JobAllocReq{Hetjob: []jobDesc{d, d}})), context.Canceled)
	Equal(t, l.states(l.selected(client.MatchingFields{"name": name})...), []string{"CANCELLED", "CANCELLED"})
}

func TestJobAllocateCancelledOnItsWay(t *testing.T) {
	for _, partition := range []string{"main", "cloud"} { // granted, and queued
		l, name := newJobLab(t), Name("late")
		ctx, cancel := context.WithCancel(t.Context())
		looked := make(chan struct{}, 1000)
		slow := l.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if r.Method == http.MethodPost {
				cancel()
				<-looked // the client has looked for the job, and not found it
			} else {
				defer func() { looked <- struct{}{} }()
			}
			return cluster.RoundTrip(r)
		})
		Is(t, Err(client.Jobs(slow).Allocate(ctx, api.V0044JobAllocReq{Job: l.complete(jobDesc{Name: &name, Partition: &partition})})), context.Canceled)
		Equal(t, l.states(l.selected(client.MatchingFields{"name": name})...), []string{"CANCELLED"})
	}
}

func TestJobAllocateOutlastsTheTimeout(t *testing.T) {
	l, name := newJobLab(t), Name("patient")
	polling := make(chan struct{}, 1000)
	c := l.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodPost {
			polling <- struct{}{}
			return cluster.RoundTrip(r)
		}
		ctx, hangUp := context.WithCancel(r.Context())
		l.whenQueued(name, func(key types.ObjectKey) {
			hangUp()
			<-polling
			if _, err := l.jobs.Release(t.Context(), key); err != nil || !l.Real() && l.Fake.StartJob(key) != nil {
				t.Errorf("granting %s: %v", key, err)
			}
		})
		return cluster.RoundTrip(r.WithContext(ctx))
	})
	j := Must(client.Jobs(c).Allocate(t.Context(), api.V0044JobAllocReq{Job: l.complete(jobDesc{Name: &name, Hold: new(true)})}))(t)
	l.cancelLater(j.GetKey())
	Equal(t, j.BaseState(), "RUNNING")
}

func TestJobAllocateCancelledByAnother(t *testing.T) {
	l, name := newJobLab(t), Name("revoked")
	l.whenQueued(name, func(key types.ObjectKey) {
		if err := l.jobs.Delete(t.Context(), key); err != nil {
			t.Error(err)
		}
	})
	Is(t, Err(l.jobs.Allocate(t.Context(), api.V0044JobAllocReq{Job: l.complete(jobDesc{Name: &name, Hold: new(true)})})), client.ErrConflict)
}
