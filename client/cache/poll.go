package cache

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// poll keeps the store fresh until the cache stops. Resyncs run beside the
// checks, so that a slow list does not hold up news of a job's state.
func (s *store) poll() {
	s.insist(func() error { return s.catchUp(s.ctx) })
	s.mu.Lock()
	s.polled = true
	s.mu.Unlock()
	s.spawn(func() { s.repeat(resync) })
	s.repeat(check)
}

func (s *store) repeat(d depth) {
	for !s.stopped() {
		s.mu.RLock()
		wait, last := s.untilDue(d), s.progress[d].done
		s.mu.RUnlock()
		if wait > 0 {
			s.sleep(wait)
		} else {
			s.insist(func() error { return s.refresh(s.ctx, d, last) })
		}
	}
}

// untilDue returns the time until the next check or resync. The caller holds the lock.
func (s *store) untilDue(d depth) time.Duration {
	interval := s.opts.PollInterval
	if d == resync {
		interval = s.opts.ResyncInterval
	}
	return time.Until(s.progress[d].began.Add(interval))
}

// insist repeats try, ever more slowly, until it succeeds or the cache stops.
func (s *store) insist(try func() error) {
	longest := max(s.opts.PollInterval, min(s.opts.MaxStaleness/4, 30*time.Second))
	for wait := s.opts.PollInterval; ; wait = min(2*wait, longest) {
		err := try()
		if err == nil || s.stopped() {
			return
		}
		if s.opts.OnError != nil {
			s.opts.OnError(err)
		}
		s.sleep(wait - rand.N(wait/4+1))
	}
}

func (s *store) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
	}
}

// owes reports whether a reader must wait for a refresh of depth d, and after
// when that must have begun. The caller holds the lock.
func (s *store) owes(d depth) (after tick, owed bool) {
	p := &s.progress[d]
	if d != repair && !s.polled && s.untilDue(d) <= 0 {
		return max(p.wanted, p.done), true
	}
	return p.wanted, p.behind()
}

// catchUp returns once the kind is loaded and shows every write that has ended.
func (s *store) catchUp(ctx context.Context) error {
	var after [depths]tick
	var owed [depths]bool
	s.mu.RLock()
	for d := range depths {
		after[d], owed[d] = s.owes(d)
	}
	s.mu.RUnlock()
	for d := resync; d >= repair; d-- {
		if !owed[d] {
			continue
		}
		if err := s.refresh(ctx, d, after[d]); err != nil {
			return err
		}
	}
	return nil
}

// tooStale returns an error once the polls have failed for too long. The caller holds the lock.
func (s *store) tooStale() error {
	p := &s.progress[check]
	if time.Since(p.ended) <= s.opts.MaxStaleness {
		p = &s.progress[resync]
		if p.failure == nil || -s.untilDue(resync) <= s.opts.MaxStaleness {
			return nil
		}
	}
	const format = "the cache was last refreshed %s ago"
	age := time.Since(p.ended).Round(time.Millisecond)
	if p.failure == nil {
		return slurmerr.New(client.ErrUnavailable, format+", and its poll has had no reply yet", age)
	}
	if errors.Is(p.failure, client.ErrUnauthorized) { // no outage, which callers would sit out
		return slurmerr.Recast(p.failure, client.ErrUnauthorized, format, age)
	}
	return slurmerr.Recast(p.failure, client.ErrUnavailable, format, age)
}
