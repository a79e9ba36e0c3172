package cache

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/object"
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
// Handle then returns nil, as it does when the cache stops. It returns an error
// where Watch would return or send one.
func Handle[P types.Object](ctx context.Context, c *Cache, h Handler[P], opts ...client.ListOption) error {
	if reflect.TypeFor[P]().Kind() != reflect.Pointer {
		return slurmerr.Label(slurmerr.New(client.ErrInvalid, "a Handler is for one kind, not for %v", reflect.TypeFor[P]()), "watch", "", "")
	}
	sub, err := c.subscribe(ctx, reflect.New(reflect.TypeFor[P]().Elem()).Interface().(P), opts)
	ctx, cancel := c.until(ctx)
	defer cancel()
	if err != nil {
		if errors.Is(err, ctx.Err()) {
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

// until returns a context that also ends when the cache stops.
func (c *Cache) until(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(c.ctx, cancel)
	return ctx, func() { release(); cancel() }
}

// subscription is one consumer's view of a store. It must be run, or its queue stays.
type subscription struct {
	store   *store
	queue   *queue
	initial []entry
	matches func(types.Object) bool
}

func (c *Cache) subscribe(ctx context.Context, obj runtime.Object, opts []client.ListOption) (sub subscription, err error) {
	q := c.newQuery(opts)
	if sub.store, err = c.watchable(ctx, obj, q.ListOptions); err == nil {
		s := sub.store
		sub.queue = &queue{wake: make(chan struct{}, 1)}
		sub.queue.wants, _ = client.ListOptions{Selectors: q.Selectors}.Matcher(s.blank)
		sub.matches, err = s.view(ctx, q, func(entries []entry) { sub.initial, s.queues[sub.queue] = entries, struct{}{} })
	}
	if err != nil && !object.IsNil(obj) {
		return sub, slurmerr.Label(err, "watch", strings.TrimSuffix(object.Kind(obj), "List"), "")
	}
	return sub, slurmerr.Label(err, "watch", "", "")
}

func (c *Cache) watchable(ctx context.Context, obj runtime.Object, o client.ListOptions) (*store, error) {
	switch _, asUser := auth.UserFrom(ctx); {
	case asUser:
		return nil, errAsUser
	case object.IsNil(obj) || object.Kind(obj) == "":
		return nil, slurmerr.New(client.ErrInvalid, "want a non-nil pointer to a type of package types, got %T", obj)
	case !plainList(o):
		return nil, slurmerr.New(client.ErrInvalid, "a watch takes only filters and RefreshCache as options")
	case cacheable(obj) == nil:
		return nil, slurmerr.New(client.ErrUnsupported, "this kind is never cached")
	}
	if _, err := o.Matcher(cacheable(obj)); err != nil {
		return nil, err
	}
	if s := c.use(obj, o); s != nil {
		return s, nil
	}
	return nil, errStopped
}

// run delivers the store's own objects, of which either may be nil, until ctx ends.
func (sub *subscription) run(ctx context.Context, deliver func(before, after types.Object)) error {
	s := sub.store
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.queues, sub.queue)
	}()
	step := func(before, after types.Object) {
		// Merged changes can lead back to where they began.
		if before, after = sub.selected(before), sub.selected(after); ctx.Err() == nil && !equal(before, after) {
			deliver(before, after)
		}
	}
	for _, obj := range inOrder(sub.initial) {
		step(nil, obj)
	}
	sub.initial = nil
	for ctx.Err() == nil {
		switch c, ok, err := sub.queue.pop(); {
		case err != nil:
			return slurmerr.Label(err, "watch", s.kind, "")
		case ok:
			step(c.before, c.after)
		default:
			select {
			case <-sub.queue.wake:
			case <-ctx.Done():
			}
		}
	}
	return nil
}

func (sub *subscription) selected(obj types.Object) types.Object {
	if obj != nil && sub.matches(obj) {
		return obj
	}
	return nil
}
