package cache_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestFirstReadersShareOneRequest(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		r.sent()
		release := r.hold("GET qos")
		var readers sync.WaitGroup
		for range 20 {
			readers.Go(func() { Equal(r.t, r.qos(), "a=1") })
			readers.Go(func() { Equal(r.t, r.description("a"), "1") })
		}
		// One who gives up spoils nothing for the others.
		ctx, cancel := context.WithTimeout(r.ctx, time.Millisecond)
		defer cancel()
		Is(r.t, Err(client.Qos(r.cached).List(ctx)), context.DeadlineExceeded)
		release()
		readers.Wait()
		r.sent("GET qos")
	})
}

func TestReadsAreCopies(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		*Must(client.Qos(r.cached).List(r.ctx))(r.t).Items[1].Description = "listed"
		*Must(client.Qos(r.cached).Get(r.ctx, "a"))(r.t).Description = "got"
		*Must(client.Qos(r.cached).Get(r.ctx, "a", client.RefreshCache))(r.t).Description = "refreshed"
		Equal(r.t, Must(client.Qos(r.cached).List(r.ctx))(r.t), Must(client.Qos(r.Client).List(r.ctx))(r.t))
	})
}

func TestMissAsksTheServer(t *testing.T) {
	started(t, func(r *rig) {
		r.qos()
		r.setQos("a", "1")
		r.take()
		Equal(r.t, r.description("A"), "1")
		Equal(r.t, r.description("a"), "1")
		Is(r.t, Err(client.Qos(r.cached).Get(r.ctx, "b")), client.ErrNotFound)
		Equal(r.t, r.qos(), "a=1")
		r.sent("GET qos/A", "GET qos/b")
	})
}

func TestSkipAndRefresh(t *testing.T) {
	started(t, func(r *rig) {
		r.setQos("a", "1")
		r.qos()
		r.setQos("a", "2")
		Equal(r.t, r.description("a", client.SkipCache), "2")
		Equal(r.t, r.qos(client.SkipCache), "a=2")
		Equal(r.t, r.qos(), "a=1")
		Equal(r.t, r.description("a", client.RefreshCache), "2")
		Equal(r.t, r.qos(), "a=2")
		r.setQos("b", "1")
		Equal(r.t, r.qos(client.RefreshCache, client.MatchingFields{"name": "b"}), "b=1")
		Equal(r.t, r.qos(), "a=2 b=1")

		OK(r.t, client.Qos(r.Client).Delete(r.ctx, "a"))
		Is(r.t, Err(client.Qos(r.cached).Get(r.ctx, "a", client.RefreshCache)), client.ErrNotFound)
		Equal(r.t, r.qos(), "b=1")
	})
}

func TestOtherOptionsGoToTheServer(t *testing.T) {
	started(t, func(r *rig) {
		r.qos()
		r.take()
		r.qos(client.Inherited)
		r.qos(client.IfChangedSince(time.Now()))
		r.description("normal", client.Inherited)
		r.sent("GET qos", "GET qos", "GET qos/normal")
	})
}

func TestBadCallsFailAsWithoutTheCache(t *testing.T) {
	started(t, func(r *rig) {
		type foreign struct{ types.V0044Qos }
		for _, obj := range []types.Object{nil, (*types.V0044Qos)(nil), &foreign{}} {
			Is(r.t, r.cached.Get(r.ctx, "a", obj), client.ErrInvalid)
			Is(r.t, r.cached.Create(r.ctx, obj, nil), client.ErrInvalid)
			Is(r.t, r.cached.Delete(r.ctx, obj), client.ErrInvalid)
		}
		Is(r.t, r.cached.List(r.ctx, nil), client.ErrInvalid)
		Is(r.t, r.cached.Get(r.ctx, "", &types.V0044Qos{}), client.ErrInvalid)
		Is(r.t, Err(client.Qos(r.cached).List(r.ctx, client.MatchingFields{"colour": "red"})), client.ErrInvalid)
		Is(r.t, Err(client.Qos(r.cached).List(r.ctx, client.Matching(func(*types.V0044Job) bool { return true }))), client.ErrInvalid)
		r.sent()

		r.qos()
		ctx, cancel := context.WithCancel(r.ctx)
		cancel()
		Is(r.t, Err(client.Qos(r.cached).Get(ctx, "normal")), context.Canceled)
	})
}

func TestIndexesFollowChanges(t *testing.T) {
	started(t, func(r *rig) {
		calls := 0
		byWord := cache.NewIndex(func(q *types.V0044Qos) []string {
			calls++
			return strings.Split(*q.Description, ",")
		})
		r.setQos("a", "x,y")
		r.setQos("b", "y")
		r.setQos("c", "z")
		Equal(r.t, r.qos(byWord.Is("y")), "a=x,y b=y")
		Equal(r.t, r.qos(byWord.Is("y"), client.SkipCache), "a=x,y b=y")
		Equal(r.t, r.qos(client.MatchingFields{"description": "y"}), "b=y")
		Equal(r.t, r.qos(client.MatchingFields{"name": "A"}, byWord.Is("y")), "a=x,y")
		Equal(r.t, r.qos(client.MatchingSelector(fields.OneTermNotEqualSelector("name", "a"))), "b=y c=z")
		Equal(r.t, r.qos(client.MatchingSelector(fields.Nothing())), "")

		r.setQos("c", "y")
		OK(r.t, client.Qos(r.Client).Delete(r.ctx, "b"))
		pass(time.Second)
		Equal(r.t, r.qos(client.MatchingFields{"description": "y"}), "c=y")
		calls = 0
		Equal(r.t, r.qos(byWord.Is("z")), "")
		Equal(r.t, r.qos(byWord.Is("y")), "a=x,y c=y")
		Equal(r.t, calls, 2) // only what was returned was looked at
	})
}

func TestAnotherUserNeverMeetsTheView(t *testing.T) {
	started(t, func(r *rig) {
		alice := auth.AsUser(r.ctx, "alice")
		Must(client.Qos(r.cached).List(alice))(r.t)
		pass(time.Second)
		r.sent("GET qos as alice")

		r.qos()
		r.setQos("a", "1")
		Must(client.Qos(r.cached).Get(alice, "normal"))(r.t)
		Must(client.Qos(r.cached).Get(alice, "a", client.RefreshCache))(r.t)
		Equal(r.t, r.qos(), "")
		pass(time.Second)
		r.sent("GET qos", "GET qos/normal as alice", "GET qos/a as alice", "GET qos")

		Is(r.t, Err(r.cached.Watch(alice, &types.V0044QosList{})), client.ErrForbidden)
		Is(r.t, cache.New(r.Client, cache.Options{}).Start(alice), client.ErrForbidden)
	})
}

func TestOutage(t *testing.T) {
	for _, daemon := range []fake.Daemon{fake.Slurmdbd, fake.Slurmrestd} {
		started(t, func(r *rig) {
			r.setQos("a", "1")
			w := r.watch(&types.V0044QosList{}, client.MatchingFields{"name": "a"})
			r.got(w, "ADDED a=1")
			r.Fake.Stop(daemon)
			Is(r.t, client.Qos(r.cached).Delete(r.ctx, "a"), client.ErrUnavailable)
			pass(50 * time.Second)
			Equal(r.t, r.qos(), "a=1")
			Equal(r.t, r.description("a"), "1")
			Is(r.t, Err(client.Qos(r.cached).Get(r.ctx, "b")), client.ErrUnavailable)

			pass(11 * time.Second)
			r.take()
			Is(r.t, Err(client.Qos(r.cached).List(r.ctx)), client.ErrUnavailable)
			Is(r.t, Err(client.Qos(r.cached).Get(r.ctx, "a")), client.ErrUnavailable)
			r.sent()
			r.mu.Lock()
			failures := slices.Clone(r.failures)
			r.mu.Unlock()
			if n := len(failures); n < 4 || n > 10 {
				r.t.Errorf("a minute's polls failed with %v", failures)
			}
			Is(r.t, failures[0], client.ErrUnavailable)

			pass(10 * time.Minute)
			r.setQos("a", "2")
			r.Fake.Start(daemon)
			pass(20 * time.Second)
			Equal(r.t, r.qos(), "a=2")
			r.got(w, "MODIFIED a=2")
		})
	}
}

func TestTokenExpires(t *testing.T) {
	test(t, func(r *rig) {
		OK(r.t, r.Fake.Add(&types.V0044Job{}))
		r.cached = cache.New(r.As("alice"), cache.Options{}) // for an hour
		r.start(r.ctx)
		ctx, cancel := context.WithTimeout(r.ctx, 2*time.Hour)
		defer cancel()
		Is(r.t, Err(client.Jobs(r.cached).Wait(ctx, "1")), client.ErrUnauthorized)
		Is(r.t, Err(client.Jobs(r.cached).List(ctx)), client.ErrUnauthorized)
		Is(r.t, cache.Handle(ctx, r.cached, cache.Handler[*types.V0044Job]{}), client.ErrUnauthorized)
	})
}

func TestHungPoll(t *testing.T) {
	started(t, func(r *rig) {
		r.qos()
		r.hold("GET qos")
		pass(time.Minute)
		r.qos()
		pass(time.Second)
		Is(r.t, Err(client.Qos(r.cached).List(r.ctx)), client.ErrUnavailable)
		pass(2 * time.Minute) // the client's timeout
		r.qos()
	})
}

func TestFirstListFails(t *testing.T) {
	started(t, func(r *rig) {
		r.Fake.Stop(fake.Slurmdbd)
		Is(r.t, Err(client.Qos(r.cached).List(r.ctx)), client.ErrUnavailable)
		Is(r.t, Err(client.Qos(r.cached).Get(r.ctx, "normal")), client.ErrUnavailable)
		Is(r.t, Err(r.cached.Watch(r.ctx, &types.V0044QosList{})), client.ErrUnavailable)
		r.Fake.Start(fake.Slurmdbd)
		r.setQos("a", "1")
		Equal(r.t, r.qos(), "a=1")
	})
}

func TestBeforeAndAfterStart(t *testing.T) {
	test(t, func(r *rig) {
		r.setQos("a", "1")
		w := r.watch(&types.V0044QosList{}, client.MatchingFields{"name": "a"})
		r.setQos("a", "2")
		Equal(r.t, r.description("a"), "1")
		pass(time.Hour)
		r.sent("GET qos")
		Equal(r.t, r.description("a"), "2")
		r.setQos("a", "3")
		pass(time.Second)
		Equal(r.t, r.qos(), "a=3")

		r.setQos("a", "4")
		pass(time.Hour)
		ctx, stop := context.WithCancel(r.ctx)
		r.start(ctx)
		Is(r.t, r.cached.Start(ctx), client.ErrConflict)
		r.got(w, "ADDED a=1", "MODIFIED a=2", "MODIFIED a=3", "MODIFIED a=4")

		stop()
		r.got(w, "closed")
		r.setQos("a", "5")
		Equal(r.t, r.description("a"), "5")
		Equal(r.t, r.qos(), "a=5")
		Is(r.t, Err(r.cached.Watch(r.ctx, &types.V0044QosList{})), client.ErrUnavailable)
		r.take()
		pass(time.Hour)
		r.sent()
	})
}

func TestReadOutlivesTheCache(t *testing.T) {
	test(t, func(r *rig) {
		ctx, stop := context.WithCancel(r.ctx)
		r.start(ctx)
		r.setQos("a", "1")
		r.hold("GET qos")
		var readers sync.WaitGroup
		readers.Go(func() { Equal(r.t, r.qos(), "a=1") })
		readers.Go(func() { Equal(r.t, r.description("a"), "1") })
		synctest.Wait()
		stop()
		readers.Wait()
	})
}
