package cache

import (
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/bindings"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

// write is what the cache needs to know of a Create, an Update or a Delete.
type write struct {
	verb string
	// key is the object's key as the caller spelled it, or "".
	key types.ObjectKey
	// readBack says that the caller's object holds what Slurm stored, as the poller would see it.
	readBack bool
	wholeJob bool
}

// Create writes to the server. The next read shows the result.
func (c *Cache) Create(ctx context.Context, obj types.Object, req any, opts ...client.CreateOption) error {
	o := client.NewCreateOptions(opts...)
	return c.write(ctx, obj, write{verb: "create", readBack: !o.SkipReadBack},
		func() error { return c.inner.Create(ctx, obj, req, opts...) })
}

// Update writes to the server. The next read shows the result.
func (c *Cache) Update(ctx context.Context, obj types.Object, req any, opts ...client.UpdateOption) error {
	o := client.NewUpdateOptions(opts...)
	return c.write(ctx, obj, write{verb: "update", readBack: !o.SkipReadBack, wholeJob: o.WholeJob},
		func() error { return c.inner.Update(ctx, obj, req, opts...) })
}

// Delete writes to the server. The next read shows the result.
func (c *Cache) Delete(ctx context.Context, obj types.Object, opts ...client.DeleteOption) error {
	o := client.NewDeleteOptions(opts...)
	return c.write(ctx, obj, write{verb: "delete", wholeJob: o.WholeJob},
		func() error { return c.inner.Delete(ctx, obj, opts...) })
}

func (c *Cache) write(ctx context.Context, obj types.Object, w write, send func() error) error {
	if object.IsNil(obj) {
		return send()
	}
	w.key = obj.GetKey()
	began := c.clock.now()
	err := send()
	if neverArrived(err) {
		return err
	}
	_, asUser := auth.UserFrom(ctx)
	w.readBack = w.readBack && err == nil && !asUser

	// Looked up only now: the kind's first list may have begun during the write.
	s := c.lookup(obj)
	switch {
	case s == nil:
	case s.kind == jobKind:
		s.wroteJob(began, obj.(*types.V0044Job), w)
	default:
		if w.readBack {
			s.keep(began, obj)
		}
		if !w.readBack || !s.independent {
			s.want(check)
		}
	}
	c.invalidate(reachOf(object.Kind(obj)), s)
	return err
}

// neverArrived tells the failures that changed nothing. They must leave the
// cache as it is, or a write during an outage would make reads fail too.
func neverArrived(err error) bool {
	if e, ok := errors.AsType[*client.Error](err); ok && e.StatusCode == 0 && errors.Is(e, client.ErrInvalid) {
		return true // the client's own refusal
	}
	return errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrUnauthorized)
}

// invalidate notes a write that may have changed any object within its reach, except in one store.
func (c *Cache) invalidate(reaches reach, except *store) {
	c.mu.Lock()
	stores := slices.Clone(c.inUse)
	c.mu.Unlock()
	for _, s := range stores {
		if s != except && reaches(s) {
			s.want(check)
		}
	}
}

// keep stores the object that a write read back.
func (s *store) keep(began tick, obj types.Object) {
	if key := obj.GetKey(); !s.put(began, key, obj) {
		s.reread(key)
	}
}

// reread makes the next read of key go to the server.
func (s *store) reread(key types.ObjectKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.clock.now()
	s.entry(key).doubt, s.progress[repair].wanted = now, now
}

// want makes reads depend on a refresh of depth d that has yet to begin.
func (s *store) want(d depth) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress[d].wanted = s.clock.now()
}

// API returns the wrapped client's bindings. Their reads go to the server, and
// the next read of the cache shows their writes.
func (c *Cache) API() api.ClientWithResponsesInterface {
	inner := c.inner.API()
	if b, ok := inner.(*bindings.API); ok {
		return b.AfterWrite(c.wroteRaw)
	}
	return inner
}

func (c *Cache) wroteRaw(route apiversion.Route, err error) {
	switch {
	case neverArrived(err):
	case route.API == "slurmdb":
		c.invalidate(allAccounting, nil)
	case strings.HasPrefix(route.Rest, "job"):
		if s := c.lookup((*types.V0044Job)(nil)); s != nil && route.Operation() == "slurm_post_job" {
			id, _ := url.PathUnescape(path.Base(route.Rest))
			s.rereadFamily(recordOf(id))
		}
		c.invalidate(onlyJobs, nil)
	default:
		c.invalidate(allController, nil)
	}
}
