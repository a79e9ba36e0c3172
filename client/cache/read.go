package cache

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Get reads an object from memory, or from the server if it is not there.
func (c *Cache) Get(ctx context.Context, key types.ObjectKey, obj types.Object, opts ...client.GetOption) error {
	o := client.NewGetOptions(opts...)
	var s *store
	if shared(ctx) && plainGet(o) && key != "" {
		s = c.use(obj, client.ListOptions{})
	}
	if s == nil {
		return c.inner.Get(ctx, key, obj, opts...)
	}
	if !o.RefreshCache {
		held, err := s.held(ctx, key)
		switch {
		case held != nil:
			s.copier.Copy(obj, held)
			return nil
		case errors.Is(err, client.ErrUnsupported), errors.Is(err, client.ErrForbidden), c.stopped():
			// Without the list, one object may still be there to read.
			return c.inner.Get(ctx, key, obj, opts...)
		case err != nil:
			return slurmerr.Label(err, "get", s.kind, key)
		}
	}
	stored, err := s.get(ctx, key, obj)
	if !stored {
		s.want(repair) // or the next read might show an older state than this one
	}
	return err
}

// List reads a kind from memory. A selector's "=" and [Index.Is] use an index,
// so such a List takes time for the objects it returns only.
func (c *Cache) List(ctx context.Context, list types.ObjectList, opts ...client.ListOption) error {
	q := c.newQuery(opts)
	var s *store
	if shared(ctx) && plainList(q.ListOptions) {
		s = c.use(list, q.ListOptions)
	}
	if s == nil {
		return c.inner.List(ctx, list, opts...)
	}
	err := s.read(ctx, list, q)
	if err != nil && c.stopped() {
		return c.inner.List(ctx, list, opts...)
	}
	return slurmerr.Label(err, "list", s.kind, "")
}

// query is a List or a Watch.
type query struct {
	client.ListOptions
	opts  []client.ListOption
	asked tick
}

func (c *Cache) newQuery(opts []client.ListOption) query {
	return query{client.NewListOptions(opts...), opts, c.clock.now()}
}

// shared reports whether a read may see what the poller sees. One whose context
// has ended is left to the wrapped client to refuse.
func shared(ctx context.Context) bool {
	_, asUser := auth.UserFrom(ctx)
	return !asUser && ctx.Err() == nil
}

// plainGet and plainList report whether memory can answer a read. They name the
// options that it can, so that one added later goes to the server.
func plainGet(o client.GetOptions) bool { return o == client.GetOptions{RefreshCache: o.RefreshCache} }

func plainList(o client.ListOptions) bool {
	plain := plainGet(o.GetOptions)
	o.GetOptions, o.Selectors, o.Predicates = client.GetOptions{}, nil, nil
	for f, v := range reflect.ValueOf(o).Fields() {
		plain = plain && (!f.IsExported() || v.IsZero())
	}
	return plain
}

// held returns the object under key, or nil if the server must be asked.
func (s *store) held(ctx context.Context, key types.ObjectKey) (types.Object, error) {
	s.mu.RLock()
	if !s.polled && min(s.untilDue(check), s.untilDue(resync)) <= 0 {
		s.mu.RUnlock()
		if err := s.catchUp(ctx); err != nil {
			return nil, err
		}
		s.mu.RLock()
	}
	defer s.mu.RUnlock()
	e, obj := s.resolve(key)
	checks := &s.progress[check]
	// After a write, one Get is cheaper than the refresh that a List waits for.
	if e == nil || e.inDoubt() && s.progress[repair].behind() || checks.behind() && e.asOf < checks.wanted {
		return nil, nil
	}
	if err := s.tooStale(); err != nil {
		return nil, err
	}
	return obj, nil
}

func (s *store) read(ctx context.Context, list types.ObjectList, q query) error {
	var found []types.Object
	matches, err := s.view(ctx, q, func(objects []types.Object) { found, list.GetListMeta().LastUpdate = objects, s.lastUpdate })
	if err != nil {
		return err
	}
	s.copier.CopyAll(list, slices.DeleteFunc(slices.Clone(found), func(obj types.Object) bool { return !matches(obj) }))
	object.Stamp(list, s.kind+"List")
	return nil
}

// view brings the store up to date, and calls take, under the lock, with the
// objects that q may select. It returns the test that decides, which
// runs the caller's code and so must run without the lock.
func (s *store) view(ctx context.Context, q query, take func([]types.Object)) (func(types.Object) bool, error) {
	matches, err := q.Matcher(s.blank)
	if err == nil && q.RefreshCache {
		err = s.refresh(ctx, resync, q.asked)
	}
	if err == nil {
		err = s.catchUp(ctx)
	}
	if err != nil {
		return nil, err
	}
	terms := s.terms(q)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.tooStale(); err != nil {
		return nil, err
	}
	take(s.candidates(terms))
	return matches, nil
}
