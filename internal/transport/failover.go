package transport

import (
	"context"
	"errors"
	"net/http"
)

func (t *Transport) endpoint() Endpoint { return t.Endpoints[t.current.Load()] }

// withFailover sends x to the address that answered last, and to the others in
// turn for as long as that is safe.
func (t *Transport) withFailover(ctx context.Context, x *exchange) (out outcome) {
	first, n := t.current.Load(), int64(len(t.Endpoints))
	for i := range n {
		at := (first + i) % n
		out = t.send(ctx, x, t.Endpoints[at])
		if !addressFailed(out) || errors.Is(ctx.Err(), context.Canceled) {
			break
		}
		// Also where this request must stop: the next one starts elsewhere.
		t.current.CompareAndSwap(at, (at+1)%n)
		// A bad certificate is not worth a retry, but the next address may have a good one.
		if unsent := out.resp == nil && !out.lost; !out.retry && !unsent || ctx.Err() != nil {
			break
		}
	}
	return out
}

// addressFailed tells a slurmrestd that is gone from one that reports a dead daemon, as any other would.
func addressFailed(out outcome) bool {
	return out.resp == nil || out.status() >= http.StatusBadGateway && out.status() <= http.StatusGatewayTimeout && len(out.failure.Errors) == 0
}
