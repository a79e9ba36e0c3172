package cache

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

// depth is how thorough a refresh is. Each includes the ones before it.
type depth int

const (
	// repair reads the keys that are in doubt.
	repair depth = iota
	// check asks what has changed, in the cheapest way that the kind has.
	check
	// resync lists everything.
	resync
	depths
)

// progress is the state of the refreshes of one depth.
type progress struct {
	// wanted is the last write that only such a refresh makes visible.
	wanted tick
	// done is when the newest successful one began, or 0; began and ended are by the wall clock.
	done         tick
	began, ended time.Time
	// failure is the error of one that failed since.
	failure error
}

func (p *progress) behind() bool { return p.done < p.wanted }

// flight is a refresh under way, shared by all who wait for it.
type flight struct {
	depth   depth
	began   tick
	waiters int
	cancel  context.CancelFunc
	landed  chan struct{}
	err     error
}

// refresh returns once a refresh of depth d that began later than after has ended.
func (s *store) refresh(ctx context.Context, d depth, after tick) error {
	f, err := s.join(d, after)
	if f == nil {
		return err
	}
	defer s.leave(f)
	select {
	case <-f.landed:
		return f.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// join returns the flight to wait for, or nil if there is no need or no way.
func (s *store) join(d depth, after tick) (*flight, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.progress[d].done > after {
		return nil, nil
	}
	for f := range s.flights {
		// A check does not wait for a resync, which can take a hundred times as long.
		if f.depth == d && f.began > after {
			f.waiters++
			return f, nil
		}
	}
	ctx, cancel := context.WithCancel(s.ctx)
	f := &flight{depth: d, began: s.clock.now(), waiters: 1, cancel: cancel, landed: make(chan struct{})}
	if !s.spawn(func() { s.fly(ctx, f) }) {
		cancel()
		return nil, errStopped
	}
	s.flights[f] = struct{}{}
	return f, nil
}

func (s *store) leave(f *flight) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.waiters--; f.waiters == 0 {
		f.cancel()
		delete(s.flights, f)
	}
}

func (s *store) fly(ctx context.Context, f *flight) {
	defer close(f.landed)
	began := time.Now()
	if f.err = s.survey(ctx, f.depth); f.err == nil {
		f.err = s.repair(ctx)
	}
	if f.err != nil && ctx.Err() != nil {
		f.err = errStopped // or else nobody is waiting
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.flights, f)
	if f.err != nil {
		s.progress[f.depth].failure = f.err
		return
	}
	for d := range f.depth + 1 {
		if p := &s.progress[d]; p.done < f.began {
			p.done, p.began, p.ended, p.failure = f.began, began, time.Now(), nil
		}
	}
	if f.depth == resync {
		s.rowCount = 0
	}
	s.sweep()
	close(s.refreshed)
	s.refreshed = make(chan struct{})
}

// survey looks at the whole kind, as far as d asks for that.
func (s *store) survey(ctx context.Context, d depth) error {
	s.mu.RLock()
	since, written := s.lastUpdate, s.progress[check].behind()
	// A few large arrays have more rows of states than their records are worth.
	byStates := s.kind == jobKind && s.rowCount <= rowsPerJob*max(len(s.entries), 1)
	s.mu.RUnlock()
	switch {
	case d == repair:
		return nil
	case d == check && byStates:
		return s.checkJobs(ctx)
	case d == check && !written:
		return s.list(ctx, client.IfChangedSince(since))
	}
	return s.list(ctx)
}

func (s *store) list(ctx context.Context, opts ...client.ListOption) error {
	began, list := s.clock.now(), object.NewList(s.blank)
	err := s.inner.List(ctx, list, append(opts, client.SkipCache)...)
	switch {
	case err == nil:
		s.replace(began, list)
	case !errors.Is(err, client.ErrNotModified):
		return err
	}
	return nil
}

// getCost is how many objects slurmrestd lists in the time of one Get.
const getCost = 5

// repair reads the keys that are in doubt now. That takes at most two rounds:
// whatever overtakes a request of the second began after the repair did.
func (s *store) repair(ctx context.Context) error {
	s.mu.RLock()
	began, keys, size := s.clock.now(), slices.Collect(maps.Keys(s.entries)), len(s.entries)
	s.mu.RUnlock()
	for {
		s.mu.RLock()
		keys = slices.DeleteFunc(keys, func(key types.ObjectKey) bool {
			e := s.entries[key]
			return e == nil || !e.inDoubt() || e.asOf > began
		})
		s.mu.RUnlock()
		var err error
		switch {
		case len(keys) == 0:
			return nil
		case len(keys) > 1 && len(keys)*getCost > size:
			err = s.list(ctx)
		default:
			err = s.getEach(ctx, keys)
		}
		if err != nil {
			return err
		}
	}
}

func (s *store) getEach(ctx context.Context, keys []types.ObjectKey) error {
	slices.Sort(keys)
	for _, key := range keys {
		_, err := s.get(ctx, key, s.blank.DeepCopyObject().(types.Object))
		switch {
		case errors.Is(err, client.ErrUnavailable):
			return err
		case err != nil && !errors.Is(err, client.ErrNotFound):
			// One key that cannot be asked for must not hold up the kind.
			return s.list(ctx)
		}
	}
	return nil
}

// get asks the server for one object. stored is false if the answer was overtaken.
func (s *store) get(ctx context.Context, key types.ObjectKey, obj types.Object) (stored bool, err error) {
	began := s.clock.now()
	switch err = s.inner.Get(ctx, key, obj, client.SkipCache); {
	case err == nil:
		return s.put(began, key, obj), nil
	case errors.Is(err, client.ErrNotFound):
		return s.put(began, key, nil), err
	}
	return true, err
}
