package cache

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Watch reports the objects of list's kind that the options select: first the
// current ones as Added, then each change. It waits and fails as List does, and
// leaves list as it is. An object that stops matching is Deleted. The channel is
// closed when ctx ends, on Stop, or when the cache stops; an outage only pauses it.
//
// A consumer that lags gets an object's changes merged, but always its last state.
// It may lag by 10,000 merged events plus three for each object. Beyond that it
// gets an Error event, and its channel is closed.
func (c *Cache) Watch(ctx context.Context, list types.ObjectList, opts ...client.ListOption) (watch.Interface, error) {
	sub, err := c.subscribe(ctx, list, opts)
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.until(ctx)
	w := watcher{make(chan watch.Event), cancel}
	send := func(event watch.EventType, obj runtime.Object) {
		select {
		case w.events <- watch.Event{Type: event, Object: obj}:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(w.events)
		defer cancel()
		err := sub.run(ctx, func(before, after types.Object) {
			switch {
			case before == nil:
				send(watch.Added, after.DeepCopyObject())
			case after == nil:
				send(watch.Deleted, before.DeepCopyObject())
			default:
				send(watch.Modified, after.DeepCopyObject())
			}
		})
		if err != nil {
			send(watch.Error, new(slurmerr.From(err).Status()))
		}
	}()
	return w, nil
}

type watcher struct {
	events chan watch.Event
	stop   context.CancelFunc
}

func (w watcher) ResultChan() <-chan watch.Event { return w.events }
func (w watcher) Stop()                          { w.stop() }

// Handler receives the events of a kind whose objects have the type P, such as
// *types.V0044Job. A nil function ignores its events.
type Handler[P types.Object] struct {
	OnAdd func(obj P)
	// OnUpdate gets the object as this handler last saw it, and as it is now.
	OnUpdate func(before, after P)
	// OnDelete gets the object as this handler last saw it.
	OnDelete func(last P)
}

// Handle is [Cache.Watch] with types. It calls h from the caller's goroutine,
// one event at a time, and h may use the cache. To remove the handler, end ctx:
// Handle then returns nil, as it does when the cache stops.
//
// If Slurm is unavailable at first, Handle waits until a poll succeeds. It
// returns any other error that Watch would return or send, such as for a bad token.
func Handle[P types.Object](ctx context.Context, c *Cache, h Handler[P], opts ...client.ListOption) error {
	if reflect.TypeFor[P]().Kind() != reflect.Pointer {
		return slurmerr.Label(slurmerr.New(client.ErrInvalid, "a Handler is for one kind, not for %v", reflect.TypeFor[P]()), "watch", "", "")
	}
	ctx, cancel := c.until(ctx)
	defer cancel()
	sub, err := c.subscribeOnceUp(ctx, reflect.New(reflect.TypeFor[P]().Elem()).Interface().(P), opts)
	if err != nil {
		if ctx.Err() != nil || c.stopped() {
			return nil
		}
		return err
	}
	own := func(obj types.Object) P { return obj.DeepCopyObject().(P) }
	return sub.run(ctx, func(before, after types.Object) {
		switch {
		case before == nil && h.OnAdd != nil:
			h.OnAdd(own(after))
		case after == nil && h.OnDelete != nil:
			h.OnDelete(own(before))
		case before != nil && after != nil && h.OnUpdate != nil:
			h.OnUpdate(own(before), own(after))
		}
	})
}
