package transport

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

var errTimeout = errors.New("no reply within Config.Timeout")

// attempts travels in the context, because neither net/http nor the retry hook passes an outcome on.
type attempts struct {
	x    *exchange
	last outcome
	// outage is the latest failure that was worth a retry.
	outage *slurmerr.Error
}

type attemptsKey struct{}

func attemptsOf(ctx context.Context) *attempts { return ctx.Value(attemptsKey{}).(*attempts) }

func (t *Transport) newRetrier() *retryablehttp.Client {
	inner := t.HTTPClient
	inner.Transport = attempter{t}
	// net/http would send the token to wherever a redirect points.
	inner.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &retryablehttp.Client{
		HTTPClient:   &inner,
		RetryMax:     t.MaxRetries,
		RetryWaitMin: 200 * time.Millisecond,
		RetryWaitMax: 5 * time.Second,
		CheckRetry:   checkRetry,
		Backoff:      backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

func (t *Transport) withRetries(ctx context.Context, x *exchange) outcome {
	a := &attempts{x: x}
	req := &http.Request{Method: x.method, URL: t.Endpoints[0].base, Header: x.header}
	// The results are in a.last, which also tells whether the request may have arrived.
	_, _ = t.retrier.Do(&retryablehttp.Request{Request: req.WithContext(context.WithValue(ctx, attemptsKey{}, a))})
	if ctx.Err() == nil || a.last.resp != nil && !a.last.retry {
		return a.last
	}
	failure := slurmerr.From(ctx.Err())
	if errors.Is(context.Cause(ctx), errTimeout) {
		failure = slurmerr.New(slurmerr.ErrUnavailable, "%v, %v", errTimeout, t.Timeout)
	}
	if a.outage != nil {
		cause := failure.Cause
		failure = slurmerr.Recast(a.outage, slurmerr.ErrUnavailable, "%s, after", failure.Message)
		failure.Cause = cause
	}
	return outcome{failure: failure, lost: a.last.lost}
}

// attempter is the rest of the chain, as the retrier's RoundTripper.
type attempter struct{ *Transport }

func (t attempter) RoundTrip(req *http.Request) (*http.Response, error) {
	a := attemptsOf(req.Context())
	x := *a.x
	x.header = req.Header // with the cookies of the caller's Jar
	a.last = t.throughGate(req.Context(), &x)
	if a.last.retry && req.Context().Err() == nil {
		a.outage = a.last.failure
	}
	if a.last.resp == nil {
		return nil, a.last.failure
	}
	return &http.Response{StatusCode: a.last.resp.StatusCode, Header: a.last.resp.Header, Body: http.NoBody}, nil
}

func checkRetry(ctx context.Context, resp *http.Response, _ error) (bool, error) {
	deadline, _ := ctx.Deadline()
	return attemptsOf(ctx).last.retry && ctx.Err() == nil && retryAfter(resp) < time.Until(deadline), nil
}

// retryAfter returns the wait that a 429 or a 503 asks for, or 0.
func retryAfter(resp *http.Response) time.Duration {
	return retryablehttp.DefaultBackoff(0, 0, 0, resp)
}

// backoff doubles the wait each time, and spreads callers over its upper half.
func backoff(least, most time.Duration, attempt int, resp *http.Response) time.Duration {
	half := min(least<<min(attempt, 16), most) / 2
	return max(half, retryAfter(resp)) + rand.N(half)
}
