package transport

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	// slowFailure is how long a failure must take to count as a dead daemon.
	// slurmrestd tries for 10 seconds, and then may report only error -1.
	slowFailure = 5 * time.Second
	// scoutPatience is how long callers wait for one scout before another goes.
	scoutPatience = 25 * time.Second
)

// gates admit requests. Calls that wait for a dead daemon fill slurmrestd's few
// workers, and so delay calls to the other daemon too.
type gates struct {
	slots               chan struct{}
	controller, account *gate
}

// gate stands before one daemon. While that is down it lets one scout through
// at a time, and the callers behind share its failure.
type gate struct {
	// slots is fewer than all, so that a daemon that hangs leaves some for the other.
	slots chan struct{}

	mu    sync.Mutex
	down  bool
	scout *scout
}

type scout struct {
	done    chan struct{}
	overdue time.Time
	// failure is set, before done is closed, if the daemon is still down.
	failure *slurmerr.Error
}

func newGates(conns int) gates {
	each := conns - conns/4
	return gates{make(chan struct{}, conns), &gate{slots: make(chan struct{}, each)}, &gate{slots: make(chan struct{}, each)}}
}

func (t *Transport) throughGate(ctx context.Context, x *exchange) outcome {
	if t.RateLimit != nil {
		if err := t.RateLimit(ctx); err != nil {
			return outcome{failure: slurmerr.New(slurmerr.ErrUnavailable, "waiting for Config.RateLimiter: %v", err)}
		}
	}
	send := func() outcome {
		if !acquire(ctx, t.gates.slots) {
			return outcome{failure: slurmerr.From(ctx.Err())}
		}
		defer func() { <-t.gates.slots }()
		return t.withToken(ctx, x)
	}
	switch {
	case strings.HasPrefix(x.route.Rest, "ping"): // answers at once, and with 200, while slurmctld is down
		return send()
	case x.route.API == "slurmdb":
		return t.gates.account.pass(ctx, send)
	}
	return t.gates.controller.pass(ctx, send)
}

func (g *gate) pass(ctx context.Context, send func() outcome) outcome {
	for acquire(ctx, g.slots) {
		s, wait := g.enter()
		if !wait {
			defer func() { <-g.slots }()
			start := time.Now()
			out := send()
			g.leave(s, out, time.Since(start))
			return out
		}
		<-g.slots
		select {
		case <-s.done:
			if s.failure != nil {
				return outcome{failure: s.failure, retry: true}
			}
		case <-time.After(time.Until(s.overdue)):
		case <-ctx.Done():
		}
	}
	return outcome{failure: slurmerr.From(ctx.Err())}
}

// enter returns the scout to wait for, or else the one that the caller has become, if any.
func (g *gate) enter() (s *scout, wait bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case !g.down:
		return nil, false
	case g.scout != nil && time.Now().Before(g.scout.overdue):
		return g.scout, true
	}
	g.scout = &scout{done: make(chan struct{}), overdue: time.Now().Add(scoutPatience)}
	return g.scout, false
}

func (g *gate) leave(s *scout, out outcome, took time.Duration) {
	down := daemonDown(out, took)
	g.mu.Lock()
	defer g.mu.Unlock()
	if down || out.resp != nil {
		g.down = down
	}
	if s == nil {
		return
	}
	if down {
		// Whatever became of the scout's own request, those behind it were not sent.
		s.failure = slurmerr.Recast(out.failure, slurmerr.ErrUnavailable, "not sent, because the daemon is down")
	}
	if g.scout == s {
		g.scout = nil
	}
	close(s.done)
}

func daemonDown(out outcome, took time.Duration) bool {
	if out.resp == nil || out.failure == nil || !errors.Is(out.failure, slurmerr.ErrUnavailable) && !errors.Is(out.failure, slurmerr.ErrOutcomeUnknown) {
		return false
	}
	return took >= slowFailure || slurmerr.Has(out.failure, 1800, 5004)
}

// acquire takes a slot, unless the context ends first or has ended.
func acquire(ctx context.Context, slots chan<- struct{}) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}
