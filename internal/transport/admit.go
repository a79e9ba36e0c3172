package transport

import (
	"context"
	"errors"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// gates admit requests: slots caps them all, and each daemon has its gate.
type gates struct {
	slots               chan struct{}
	controller, account *gate
}

func newGates(conns int) gates {
	// Fewer than all, so that a daemon that hangs leaves some for the other.
	each := conns - conns/4
	return gates{make(chan struct{}, conns), newGate(each), newGate(each)}
}

func (t *Transport) throughGate(ctx context.Context, x *exchange) outcome {
	if t.RateLimit != nil {
		if err := t.RateLimit(ctx); err != nil {
			return outcome{failure: slurmerr.New(slurmerr.ErrUnavailable, "waiting for Config.RateLimiter: %v", err)}
		}
	}
	g := t.gates.controller
	switch {
	case strings.HasPrefix(x.route.Rest, "ping"): // answers at once, also while its daemon is down
		return t.inSlot(ctx, x)
	case x.route.API == "slurmdb":
		g = t.gates.account
	}
	return g.pass(ctx, func() outcome { return t.inSlot(ctx, x) }, func() pulse { return t.ping(ctx, x) })
}

func (t *Transport) inSlot(ctx context.Context, x *exchange) outcome {
	select {
	case t.gates.slots <- struct{}{}:
		defer func() { <-t.gates.slots }()
		return t.withToken(ctx, x)
	case <-ctx.Done():
		return outcome{failure: slurmerr.From(ctx.Err())}
	}
}

// ping asks whether x's daemon is there, without tying up a worker if it is not.
func (t *Transport) ping(ctx context.Context, x *exchange) pulse {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probe := x.probe(x.route.API, x.version, "ping/")
	probe.header = x.header
	out := t.inSlot(ctx, probe)
	switch {
	case out.resp == nil && out.lost && ctx.Err() != nil:
		return abandoned
	case out.resp == nil && ctx.Err() != nil:
		return dead
	case out.failure != nil:
		if len(out.failure.Errors) > 0 && errors.Is(out.failure, slurmerr.ErrUnavailable) {
			return dead
		}
		return alive // or at least, requests will fail as quickly as this one
	}
	type entry struct{ Responding bool }
	var body struct{ Pings []entry }
	if json.NewDecoder(out.resp.Body).Decode(&body) != nil || slices.Contains(body.Pings, entry{true}) {
		return alive
	}
	return dead
}
