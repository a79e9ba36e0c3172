package client

import (
	"context"
	"iter"
	"time"

	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

// maxPatience is how long an iteration may hold up its reply in all. The loop's body must
// not use up the request's timeout, or keep a connection that it needs for its own calls.
const maxPatience = 3 * time.Second

func (t typed[T, L, C, U]) All(ctx context.Context, opts ...ListOption) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		list := any(new(L)).(types.ObjectList)
		if c, direct := t.c.(*restClient); direct {
			stream(ctx, c, list, opts, yield)
			return
		}
		// A wrapper must see the whole list.
		if err := t.c.List(ctx, list, opts...); err != nil {
			yield(nil, err)
			return
		}
		items := *object.Items[T](list)
		for i := range items {
			if !yield(&items[i], nil) {
				return
			}
		}
	}
}

// stream lists on another goroutine, and filters and yields on the caller's.
func stream[T any](ctx context.Context, c *restClient, list types.ObjectList, opts []ListOption, yield func(*T, error) bool) {
	ctx, cancel := context.WithCancel(ctx)
	r := relay[T]{objects: make(chan *T, 256), patience: c.patience}
	defer func() {
		cancel()
		for range r.objects { // so that the request ends before the loop does
		}
	}()
	var err error
	go func() {
		defer close(r.objects)
		err = c.List(ctx, list, append([]ListOption{listOption(func(o *ListOptions) { o.handOn = r.put })}, opts...)...)
	}()
	matches, _ := NewListOptions(opts...).Matcher(asObject(new(T))) // List reports the error, and hands nothing on
	offer := func(obj *T) bool { return !matches(asObject(obj)) || yield(obj, nil) }
	for obj := range r.objects {
		if !offer(obj) {
			return
		}
	}
	for i, obj := range r.backlog {
		if r.backlog[i] = nil; !offer(obj) {
			return
		}
	}
	if err != nil {
		yield(nil, err)
	}
}

// relay passes objects to a consumer, and keeps them for later once that has been too slow.
type relay[T any] struct {
	objects  chan *T
	backlog  []*T
	patience time.Duration
}

func (r *relay[T]) put(obj types.Object) {
	own := new(*any(obj).(*T))
	if r.backlog != nil || !r.send(own) {
		r.backlog = append(r.backlog, own)
	}
}

func (r *relay[T]) send(obj *T) bool {
	select {
	case r.objects <- obj:
		return true
	default:
	}
	start := time.Now()
	defer func() { r.patience -= time.Since(start) }()
	select {
	case r.objects <- obj:
		return true
	case <-time.After(r.patience):
		return false
	}
}
