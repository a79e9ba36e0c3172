package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// churnKind is a kind whose objects carry a version, which only ever grows.
// There is one for each way to poll: by states, by update_time and in full.
type churnKind struct {
	list    types.ObjectList
	create  func(r *rand.Rand) any
	update  func(version int64) any
	version func(types.Object) int64
}

func churnVersion(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func churnJob() api.V0044JobDescMsg {
	return api.V0044JobDescMsg{
		Script: new("#!/bin/sh\nsleep 1"), CurrentWorkingDirectory: new("/tmp"), StandardOutput: new("/dev/null"),
		Environment: []string{"PATH=/usr/bin:/bin"},
	}
}

var churnKinds = []*churnKind{{
	list: &types.V0044JobList{},
	create: func(r *rand.Rand) any {
		desc := churnJob()
		desc.Hold = new(r.IntN(2) == 0)
		switch r.IntN(4) {
		case 0:
			desc.Array = new("1-4%2")
		case 1:
			return api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{desc, desc}}
		}
		return api.V0044JobSubmitReq{Job: desc}
	},
	update:  func(v int64) any { return api.V0044JobDescMsg{Comment: new(fmt.Sprint(v))} },
	version: func(obj types.Object) int64 { return churnVersion(obj.(*types.V0044Job).Comment) },
}, {
	list: &types.V0044ReservationList{},
	create: func(r *rand.Rand) any {
		return api.V0044ReservationDescMsg{
			Name: new(Name("churn")), Users: []string{"root"}, NodeList: []string{"c0001"}, Flags: []api.V0044ReservationDescMsgFlags{"OVERLAP"},
			StartTime: api.Time(time.Now().Add(time.Duration(24+r.IntN(1000)) * time.Hour)), Duration: api.Uint32(1),
		}
	},
	update:  func(v int64) any { return api.V0044ReservationDescMsg{MaxStartDelay: api.Uint32(v)} },
	version: func(obj types.Object) int64 { return obj.(*types.V0044Reservation).MaxStartDelay },
}, {
	list:    &types.V0044QosList{},
	create:  func(*rand.Rand) any { return api.V0044Qos{Name: new(Name("churn"))} },
	update:  func(v int64) any { return api.V0044Qos{Description: new(fmt.Sprint(v))} },
	version: func(obj types.Object) int64 { return churnVersion(*obj.(*types.V0044Qos).Description) },
}}

type byKey = map[types.ObjectKey]types.Object

func (k *churnKind) read(ctx context.Context, c client.Client) (byKey, error) {
	list := k.list.DeepCopyObject().(types.ObjectList)
	err := c.List(ctx, list)
	all := byKey{}
	for _, obj := range object.Objects(list) {
		if all[obj.GetKey()] != nil {
			return nil, fmt.Errorf("%s is listed twice", obj.GetKey())
		}
		all[obj.GetKey()] = obj
	}
	return all, err
}

func (k *churnKind) named(key types.ObjectKey) types.Object {
	obj := object.New(k.list)
	_ = obj.(interface{ SetKey(types.ObjectKey) error }).SetKey(key)
	return obj
}

// churn changes a cluster at random, through a cache and behind its back.
type churn struct {
	t       *testing.T
	e       *Env
	cached  *cache.Cache
	version atomic.Int64
	// checked counts the writes that were read back through the cache.
	checked atomic.Int64

	mu       sync.Mutex
	replayed map[*churnKind]byKey
	// wholes are the ids of the arrays and heterogeneous jobs that were seen.
	wholes []types.ObjectKey
}

func newChurn(t *testing.T, e *Env, c client.Client, opts cache.Options) *churn {
	ch := &churn{t: t, e: e, cached: startCache(t, c, opts), replayed: map[*churnKind]byKey{}}
	for _, k := range churnKinds {
		ch.replayed[k] = byKey{}
	}
	for _, k := range churnKinds {
		go ch.replay(k, Must(ch.cached.Watch(t.Context(), k.list))(t))
	}
	return ch
}

// startCache returns a cache that runs until the test ends.
func startCache(t testing.TB, c client.Client, opts cache.Options) *cache.Cache {
	cached, ended := cache.New(c, opts), make(chan error)
	go func() { ended <- cached.Start(t.Context()) }()
	t.Cleanup(func() { OK(t, <-ended) })
	return cached
}

// replay applies a watch's events, each of which must follow from the last.
func (ch *churn) replay(k *churnKind, w watch.Interface) {
	gone := map[types.ObjectKey]bool{}
	for event := range w.ResultChan() {
		ch.mu.Lock()
		state, obj := ch.replayed[k], event.Object.(types.Object)
		key := obj.GetKey()
		switch before := state[key]; {
		case gone[key], (before == nil) != (event.Type == watch.Added):
			ch.t.Errorf("%s %s is out of turn", event.Type, key)
		case before != nil && k.version(obj) < k.version(before):
			ch.t.Errorf("%s went back from version %d to %d", key, k.version(before), k.version(obj))
		case before != nil && (asJSON(before) == asJSON(obj)) != (event.Type == watch.Deleted):
			ch.t.Errorf("%s %s does not fit the state before it", event.Type, key)
		}
		if job, ok := obj.(*types.V0044Job); ok && event.Type == watch.Added && job.JobId == job.ArrayJobId.Number+job.HetJobId.Number {
			ch.wholes = append(ch.wholes, key)
		}
		if state[key] = obj; event.Type == watch.Deleted {
			delete(state, key)
			gone[key] = true
		}
		ch.mu.Unlock()
	}
}

// work makes random changes to objects that no other worker touches.
func (ch *churn) work(r *rand.Rand, steps int, pause time.Duration) {
	mine := map[*churnKind][]types.ObjectKey{}
	for range steps {
		time.Sleep(time.Duration(r.Int64N(int64(pause))))
		k := pick(r, append(churnKinds, churnKinds[0], churnKinds[0])...)
		c := pick(r, ch.e.Client, client.Client(ch.cached), client.Client(ch.cached))
		if len(mine[k]) == 0 || r.IntN(5) == 0 {
			obj := object.New(k.list)
			if c.Create(ch.t.Context(), obj, k.create(r), pick[client.CreateOption](r, nil, client.SkipReadBack)) == nil {
				mine[k] = append(mine[k], obj.GetKey())
				ch.cleanUp(k.named(obj.GetKey()))
				ch.readOwnWrite(r, c, k, obj.GetKey(), true, k.version)
			}
			continue
		}
		ch.change(r, c, k, pick(r, mine[k]...))
	}
}

func (ch *churn) cleanUp(obj types.Object) {
	if ch.e.Real() {
		ch.t.Cleanup(func() {
			if err := ch.e.Client.Delete(context.Background(), obj, client.WholeJob); err != nil && !errors.Is(err, client.ErrNotFound) {
				ch.t.Error(err)
			}
		})
	}
}

func (ch *churn) change(r *rand.Rand, c client.Client, k *churnKind, key types.ObjectKey) {
	ctx, isJob := ch.t.Context(), k == churnKinds[0]
	whole := isJob && r.IntN(2) == 0
	switch n := r.IntN(10); {
	case n == 0:
		var opts []client.DeleteOption
		if whole {
			opts = append(opts, client.WholeJob)
		}
		if c.Delete(ctx, k.named(key), opts...) == nil {
			ch.readOwnWrite(r, c, k, key, whole, isCancelled)
		}
	case n == 1:
		if isJob {
			key += pick[types.ObjectKey](r, "", "_1", "_3", "+1")
		}
		_ = ch.cached.Get(ctx, key, object.New(k.list), client.RefreshCache)
	case n < 6 && isJob && !ch.e.Real():
		// Most of these do not fit the job's state, and are refused.
		for _, key := range subset(r, key, key+"_1", key+"_2", key+"+1") {
			_ = pick(r, ch.e.Fake.PurgeJob, ch.e.Fake.RequeueJob,
				func(key types.ObjectKey) error { return ch.e.Fake.StartJob(key) },
				func(key types.ObjectKey) error { return ch.e.Fake.FinishJob(key, 0) })(key)
		}
	default:
		opts := subset[client.UpdateOption](r, client.SkipReadBack)
		if whole {
			opts = append(opts, client.WholeJob)
		}
		if c.Update(ctx, k.named(key), k.update(ch.version.Add(1)), opts...) == nil {
			ch.readOwnWrite(r, c, k, key, whole, k.version)
		}
	}
}
