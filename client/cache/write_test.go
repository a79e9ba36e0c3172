package cache_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func (r *rig) updateQos(ctx context.Context, key types.ObjectKey, description string, opts ...client.UpdateOption) {
	r.t.Helper()
	Must(client.Qos(r.cached).Update(ctx, key, api.V0044Qos{Description: &description}, opts...))(r.t)
}

func TestWritesAreReadFromMemory(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		r.qos()
		r.updateQos(r.ctx, "A", "2")
		made := Must(client.Qos(r.cached).Create(r.ctx, api.V0044Qos{Name: new("b"), Description: new("1")}))(r.t)
		*made.Description = "the caller's own"
		r.take()
		Equal(r.t, r.description("a"), "2")
		Equal(r.t, r.qos(), "a=2 b=1")
		r.sent()
	})
}

// Each write is made while the reply to a poll, with the old state, is on its way.
func TestOlderPollNeverUndoesAWrite(t *testing.T) {
	for name, c := range map[string]struct {
		write       func(*rig)
		list, event string
	}{
		"update":       {func(r *rig) { r.updateQos(r.ctx, "a", "2") }, "a=2", "MODIFIED a=2"},
		"no read-back": {func(r *rig) { r.updateQos(r.ctx, "A", "2", client.SkipReadBack) }, "a=2", "MODIFIED a=2"},
		"another user": {func(r *rig) { r.updateQos(auth.AsUser(r.ctx, "root"), "a", "2") }, "a=2", "MODIFIED a=2"},
		"delete":       {func(r *rig) { OK(r.t, client.Qos(r.cached).Delete(r.ctx, "a")) }, "", "DELETED a=1"},
		"create": {func(r *rig) {
			Must(client.Qos(r.cached).Create(r.ctx, api.V0044Qos{Name: new("b"), Description: new("1")}))(r.t)
		}, "a=1 b=1", "ADDED b=1"},
		"bindings": {func(r *rig) { Must(r.cached.API().SlurmdbV0044DeleteSingleQosWithResponse(r.ctx, "a"))(r.t) }, "", "DELETED a=1"},
	} {
		t.Run(name, func(t *testing.T) {
			started(t, func(r *rig) {
				r.setQos("a", "1")
				w := r.watch(&types.V0044QosList{})
				drain(w)
				release := r.hold("GET qos")
				pass(time.Second)
				began := time.Now()
				c.write(r)
				for range 2 {
					got, err := client.Qos(r.cached).Get(r.ctx, "a")
					want, wantErr := client.Qos(r.Client).Get(r.ctx, "a")
					Equal(r.t, got, want)
					Equal(r.t, Reason(err), Reason(wantErr))
					Equal(r.t, r.qos(), c.list)
					release()
					release = func() {}
				}
				Equal(r.t, time.Since(began), 0)
				pass(3 * time.Second)
				r.got(w, c.event)
			})
		})
	}
}

func TestOvertakenWriteDoesNotWin(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		w := r.watch(&types.V0044QosList{}, client.MatchingFields{"name": "a"})
		posted := r.hold("POST qos")
		go r.updateQos(r.ctx, "a", "2")
		synctest.Wait()
		readBack := r.hold("GET qos/a")
		posted()
		r.updateQos(r.ctx, "a", "3")
		readBack()
		Equal(r.t, r.description("a"), "3")
		r.got(w, "ADDED a=1", "MODIFIED a=3")
	})
}

func TestWriteDuringTheFirstList(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		release := r.hold("GET qos")
		go r.qos()
		synctest.Wait()
		r.updateQos(r.ctx, "a", "2", client.SkipReadBack)
		release()
		Equal(r.t, r.description("a"), "2")
		Equal(r.t, r.qos(), "a=2")
	})
}

func TestSideEffectsAreSeen(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("low", "")
		qos := client.Qos(r.cached)
		r.qos()
		Must(qos.Create(r.ctx, api.V0044Qos{Name: new("high"), Preempt: api.V0044Qos_Preempt{List: []string{"low"}}}))(r.t)
		OK(r.t, qos.Delete(r.ctx, "low", client.Cascade))
		Equal(r.t, len(Must(qos.Get(r.ctx, "high"))(r.t).Preempt.List), 0)
	})
}

func TestRefusedWriteCorrectsTheCache(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		r.qos()
		OK(r.t, client.Qos(r.Client).Delete(r.ctx, "a"))
		Is(r.t, Err(client.Qos(r.cached).Update(r.ctx, "a", api.V0044Qos{})), client.ErrNotFound)
		Is(r.t, Err(client.Qos(r.cached).Get(r.ctx, "a")), client.ErrNotFound)
	})
}

func TestWritesDoNotCutAnOutageShort(t *testing.T) {
	started(t, func(r *rig) {
		r.queue(1)
		r.Fake.Stop(fake.Slurmctld)
		jobs := client.Jobs(r.cached)
		r.updateQos(r.ctx, "normal", "accounting still works")
		Is(r.t, jobs.Delete(r.ctx, "1"), client.ErrUnavailable)
		Is(r.t, client.Reconfigure(r.ctx, r.cached), client.ErrUnavailable)
		Is(r.t, Err(jobs.Create(r.ctx, api.V0044JobSubmitReq{})), client.ErrInvalid)
		Equal(r.t, Must(jobs.Get(r.ctx, "1"))(r.t).JobId, 1)
		Equal(r.t, len(Must(jobs.List(r.ctx))(r.t).Items), 1)
	})
}
