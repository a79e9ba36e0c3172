package transport

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	// onTrust is how many requests may go to a daemon since it last answered. On two
	// CPUs slurmrestd serves three at once, for both daemons and all its callers.
	onTrust = 2
	// pingEvery is how long a daemon may be silent before those who wait for it ping it.
	pingEvery = 100 * time.Millisecond
	// workerHeld is how long a request for a dead slurmctld holds its worker, even if its caller hangs up.
	workerHeld = 20 * time.Second
	// slowFailure is how long a failure must take to count as a dead daemon.
	// slurmrestd tries for 10 seconds, and then may report only error -1.
	slowFailure = 5 * time.Second
)

// pulse is what a ping found.
type pulse int

const (
	alive pulse = iota
	dead
	abandoned
)

// gate stands before one daemon, so that requests do not pile up in slurmrestd
// while that is down. Each answer lets two more requests go, and a good ping all.
// When a request finds the daemon down, those that wait share its failure.
type gate struct {
	// slots holds a mark for each request in flight or next in line.
	slots chan struct{}
	// trust holds a mark for each request sent since the daemon's last answer.
	trust chan struct{}
	// held counts the requests that may hold a worker.
	held atomic.Int64

	outage, goodPing atomic.Pointer[news]

	pinging  sync.Mutex
	nextPing time.Time
}

// news is an event that has yet to happen, and that wakes all who wait for it.
type news struct {
	came    chan struct{}
	failure *slurmerr.Error
}

func newNews() *news { return &news{came: make(chan struct{})} }

func announce(next *atomic.Pointer[news], failure *slurmerr.Error) {
	n := next.Swap(newNews())
	n.failure = failure
	close(n.came)
}

// shared is the outcome of a request that heard of an outage while it waited.
func (n *news) shared() outcome { return outcome{failure: new(*n.failure), retry: true} }

func newGate(conns int) *gate {
	g := &gate{slots: make(chan struct{}, conns), trust: make(chan struct{}, onTrust)}
	g.outage.Store(newNews())
	g.goodPing.Store(newNews())
	return g
}

func (g *gate) pass(ctx context.Context, send func() outcome, ping func() pulse) outcome {
	outage := g.outage.Load()
	select {
	case g.slots <- struct{}{}:
		defer func() { <-g.slots }()
	case <-outage.came:
		return outage.shared()
	case <-ctx.Done():
		return outcome{failure: slurmerr.From(ctx.Err())}
	}
	if refused := g.awaitTrust(ctx, outage, ping); refused.failure != nil {
		return refused
	}
	g.held.Add(1)
	start := time.Now()
	out := send()
	g.leave(ctx, out, time.Since(start))
	return out
}

// awaitTrust returns a failure if the request is not to be sent.
func (g *gate) awaitTrust(ctx context.Context, outage *news, ping func() pulse) outcome {
	for goodPing := g.goodPing.Load(); ctx.Err() == nil; {
		select {
		case g.trust <- struct{}{}:
			select {
			case <-outage.came: // the request that found it left this place
				g.allow(1)
				return outage.shared()
			default:
				return outcome{}
			}
		case <-goodPing.came:
			return outcome{}
		case <-outage.came:
			return outage.shared()
		case <-time.After(pingEvery):
			g.check(ping)
		case <-ctx.Done():
		}
	}
	return outcome{failure: slurmerr.From(ctx.Err())}
}

// check tells a daemon that is busy with slow requests from one that is down.
func (g *gate) check(ping func() pulse) {
	if !g.pinging.TryLock() {
		return
	}
	defer g.pinging.Unlock()
	if time.Now().Before(g.nextPing) {
		return
	}
	start, pause := time.Now(), pingEvery
	switch found := ping(); {
	case found == alive:
		announce(&g.goodPing, nil)
		g.allow(onTrust)
	case found == abandoned && time.Since(start) >= pingEvery: // the daemon hangs, and so holds that worker too
		pause = workerHeld
	}
	g.nextPing = time.Now().Add(pause)
}

func (g *gate) leave(ctx context.Context, out outcome, took time.Duration) {
	switch {
	case out.began, out.resp != nil && !isOutage(out.failure):
		g.held.Add(-1)
		g.allow(onTrust)
	case out.lost && ctx.Err() != nil:
		time.AfterFunc(workerHeld-took, g.free)
	case out.resp != nil && (took >= slowFailure || slurmerr.Has(out.failure, 1800, 5004) || neverConnected(out.failure)):
		// Only the text: Slurm's error numbers would be read as answers to the other requests.
		announce(&g.outage, slurmerr.New(slurmerr.ErrUnavailable, "not sent, because another request found the daemon down: %s",
			cmp.Or(slurmerr.Said(out.failure), http.StatusText(out.status()))))
		fallthrough
	default:
		g.free()
	}
}

// free ends a request that got no answer from the daemon.
func (g *gate) free() {
	if g.held.Add(-1) < onTrust {
		g.allow(1)
	}
}

// allow lets up to n more requests go.
func (g *gate) allow(n int) {
	for range n {
		select {
		case <-g.trust:
		default:
			return
		}
	}
}

func isOutage(failure *slurmerr.Error) bool {
	return failure != nil && (errors.Is(failure, slurmerr.ErrUnavailable) || errors.Is(failure, slurmerr.ErrOutcomeUnknown))
}
