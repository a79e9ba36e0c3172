package cache_test

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

var notNormal = client.Matching(func(q *types.V0044Qos) bool { return *q.Name != "normal" })

func TestWatch(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		all := r.watch(&types.V0044QosList{}, notNormal)
		twos := r.watch(&types.V0044QosList{}, client.MatchingFields{"description": "2"})
		first := <-all.ResultChan()
		Equal(r.t, describe(first.Object), "a=1")
		*first.Object.(*types.V0044Qos).Description = "the receiver's own"
		pass(10 * time.Second)
		r.got(all)

		for _, description := range []string{"2", "3"} {
			r.setQos("a", description)
			pass(time.Second)
		}
		OK(r.t, client.Qos(r.Client).Delete(r.ctx, "a"))
		pass(time.Second)
		r.got(all, "MODIFIED a=2", "MODIFIED a=3", "DELETED a=3")
		r.got(twos, "ADDED a=2", "DELETED a=2")

		all.Stop()
		all.Stop()
		r.setQos("b", "2")
		pass(time.Second)
		r.got(all, "closed")
		r.got(twos, "ADDED b=2")
	})
}

func TestWatchRefuses(t *testing.T) {
	started(t, func(r *rig) {
		Is(r.t, Err(r.cached.Watch(r.ctx, nil)), client.ErrInvalid)
		Is(r.t, Err(r.cached.Watch(r.ctx, &types.V0044JobRecordList{})), client.ErrUnsupported)
		Is(r.t, Err(r.cached.Watch(r.ctx, &types.V0044QosList{}, client.Inherited)), client.ErrInvalid)
		Is(r.t, Err(r.cached.Watch(r.ctx, &types.V0044QosList{}, client.MatchingFields{"colour": "red"})), client.ErrInvalid)
		Is(r.t, cache.Handle(r.ctx, r.cached, cache.Handler[types.Object]{}), client.ErrInvalid)
		r.sent()
	})
}

func TestHandle(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		var calls []string
		ctx, remove := context.WithCancel(r.ctx)
		ended := make(chan error)
		go func() {
			ended <- cache.Handle(ctx, r.cached, cache.Handler[*types.V0044Qos]{
				OnAdd: func(q *types.V0044Qos) {
					calls = append(calls, "add "+describe(q))
					r.updateQos(ctx, q.GetKey(), "2")
				},
				OnUpdate: func(before, after *types.V0044Qos) { calls = append(calls, describe(before)+" to "+describe(after)) },
				OnDelete: func(q *types.V0044Qos) { calls = append(calls, "delete "+describe(q)) },
			}, notNormal)
		}()
		go func() { ended <- cache.Handle(ctx, r.cached, cache.Handler[*types.V0044Qos]{}) }()
		synctest.Wait()
		OK(r.t, client.Qos(r.Client).Delete(r.ctx, "a"))
		pass(time.Second)
		remove()
		OK(r.t, <-ended)
		OK(r.t, <-ended)
		r.setQos("b", "1")
		pass(time.Second)
		Equal(r.t, calls, []string{"add a=1", "a=1 to a=2", "delete a=2"})
	})
}

func TestSlowConsumerGetsTheFinalState(t *testing.T) {
	started(t, func(r *rig) {
		const changes = 1100
		slow, fast := r.watch(&types.V0044QosList{}, notNormal), r.watch(&types.V0044QosList{}, notNormal)
		r.setQos("brief", "1")
		pass(time.Second)
		r.setQos("brief", "2")
		pass(time.Second)
		OK(r.t, client.Qos(r.Client).Delete(r.ctx, "brief"))
		pass(time.Second)
		drain(fast)
		for i := range changes {
			r.setQos("a", strconv.Itoa(i+1))
			pass(time.Second)
			Equal(r.t, len(drain(fast)), 1)
		}
		events := drain(slow)
		Equal(r.t, events[:3], []string{"ADDED brief=1", "MODIFIED brief=2", "DELETED brief=2"})
		Equal(r.t, events[len(events)-1], "MODIFIED a="+strconv.Itoa(changes))
		if len(events) > 100 {
			r.t.Errorf("%d events were kept", len(events))
		}
	})
}

func TestHandleSitsOutAnOutageAtTheStart(t *testing.T) {
	for name, prepare := range map[string]func(*rig){"first use": func(*rig) {}, "too stale": func(r *rig) { r.qos() }} {
		t.Run(name, func(t *testing.T) {
			started(t, func(r *rig) {
				r.setQos("a", "1")
				prepare(r)
				r.Fake.Stop(fake.Slurmdbd)
				pass(2 * time.Minute)
				const handlers = 50
				added := make(chan string, 2*handlers)
				for range handlers {
					go func() {
						OK(r.t, cache.Handle(r.ctx, r.cached, cache.Handler[*types.V0044Qos]{OnAdd: func(q *types.V0044Qos) { added <- describe(q) }}, notNormal))
					}()
				}
				pass(time.Minute)
				r.take()
				pass(time.Minute)
				if requests := r.take(); len(requests) > handlers {
					r.t.Errorf("waiting handlers sent %d requests", len(requests))
				}
				Equal(r.t, len(added), 0)
				r.setQos("a", "2")
				r.Fake.Start(fake.Slurmdbd)
				pass(20 * time.Second)
				Equal(r.t, len(added), handlers)
				Equal(r.t, <-added, "a=2")
			})
		})
	}
}

func TestHandleEnds(t *testing.T) {
	test(t, func(r *rig) {
		var h cache.Handler[*types.V0044Job]
		Is(r.t, cache.Handle(r.ctx, cache.New(r.BadToken(), cache.Options{}), h), client.ErrUnauthorized)

		r.Fake.Stop(fake.Slurmrestd)
		ctx, stop := context.WithTimeout(r.ctx, time.Hour)
		defer stop()
		r.start(ctx)
		for range 2 { // while it waits for Slurm, and after the cache has stopped
			OK(r.t, cache.Handle(r.ctx, r.cached, h))
		}
	})
}
