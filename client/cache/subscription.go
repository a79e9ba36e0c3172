package cache

import (
	"context"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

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
	initial []types.Object
	matches func(types.Object) bool
	// refreshed is closed by the first refresh to succeed since the subscription was asked for.
	refreshed <-chan struct{}
}

func (c *Cache) subscribe(ctx context.Context, obj runtime.Object, opts []client.ListOption) (sub subscription, err error) {
	q := c.newQuery(opts)
	if sub.store, err = c.watchable(ctx, obj, q.ListOptions); err == nil {
		s := sub.store
		s.mu.RLock()
		sub.refreshed = s.refreshed
		s.mu.RUnlock()
		sub.queue = &queue{wake: make(chan struct{}, 1)}
		sub.queue.wants, _ = client.ListOptions{Selectors: q.Selectors}.Matcher(s.blank)
		sub.matches, err = s.view(ctx, q, func(objects []types.Object) { sub.initial, s.queues[sub.queue] = objects, struct{}{} })
	}
	if err != nil && !object.IsNil(obj) {
		return sub, slurmerr.Label(err, "watch", strings.TrimSuffix(object.Kind(obj), "List"), "")
	}
	return sub, slurmerr.Label(err, "watch", "", "")
}

// subscribeOnceUp is subscribe that sits out an outage, and leaves it to the poller to ask the server.
func (c *Cache) subscribeOnceUp(ctx context.Context, obj runtime.Object, opts []client.ListOption) (subscription, error) {
	for {
		sub, err := c.subscribe(ctx, obj, opts)
		if sub.store == nil || !errors.Is(err, client.ErrUnavailable) {
			return sub, err
		}
		select {
		case <-sub.refreshed:
		case <-ctx.Done():
			return sub, ctx.Err()
		}
	}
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
	for _, obj := range sub.initial {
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
