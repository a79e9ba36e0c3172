// Package transport sends requests to slurmrestd: it authenticates them, bounds
// their time and size, and repeats them only where that is safe.
package transport

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Options configures a Transport. Package client fills in the defaults.
type Options struct {
	HTTPClient    *http.Client
	Token         func(context.Context) (string, error)
	Timeout       time.Duration
	MaxRetries    int
	MaxConns      int
	MaxReplyBytes int64
}

// Transport is the generated client's HttpRequestDoer.
type Transport struct {
	retrier *retryablehttp.Client
	timeout time.Duration
}

// New returns a Transport. It leaves o.HTTPClient unchanged.
func New(o Options) *Transport {
	inner := *o.HTTPClient
	next := inner.Transport
	if next == nil {
		next = http.DefaultTransport
	}
	inner.Transport = &attempter{next: next, token: o.Token, slots: make(chan struct{}, o.MaxConns), maxBytes: o.MaxReplyBytes}
	// net/http would send the token to wherever a redirect points.
	inner.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Transport{timeout: o.Timeout, retrier: newRetrier(&inner, o.MaxRetries)}
}

// Do sends req. It returns a reply of any status, with its body read into a
// *reply.Body, or else a *slurmerr.Error.
func (t *Transport) Do(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), t.timeout)
	defer cancel()
	x := &exchange{write: isWrite(req)}
	retryable, err := retryablehttp.FromRequest(prepare(context.WithValue(ctx, exchangeKey{}, x), req))
	if err != nil {
		return nil, slurmerr.New(slurmerr.ErrInvalid, "reading the request body: %v", err)
	}
	resp, err := t.retrier.Do(retryable)
	if err != nil {
		return nil, t.failure(req.Context(), ctx, x, err)
	}
	resp.Body, resp.Request = x.body, req
	return resp, nil
}

// failure explains a request that ended without a reply. bounded is the
// caller's context with the transport's timeout added.
func (t *Transport) failure(caller, bounded context.Context, x *exchange, err error) error {
	e := x.failure
	if e == nil {
		e = slurmerr.New(nil, "%s", reply.Redact(err.Error(), x.token))
	}
	switch {
	case caller.Err() != nil:
		e = x.interrupted(nil, caller.Err().Error())
		e.Cause = caller.Err()
	case errors.Is(bounded.Err(), context.DeadlineExceeded):
		e = x.interrupted(slurmerr.ErrUnavailable, "no reply within the timeout of "+t.timeout.String())
	}
	if x.write && x.lost {
		return slurmerr.Recast(e, slurmerr.ErrOutcomeUnknown, "the request may have arrived, but its reply did not")
	}
	return e
}

func isWrite(req *http.Request) bool {
	return req.Method != http.MethodGet || strings.HasSuffix(req.URL.Path, "/reconfigure/")
}

func prepare(ctx context.Context, req *http.Request) *http.Request {
	req = req.Clone(ctx)
	// slurmrestd has no route for a path with a raw "+" or ",".
	req.URL.RawPath = pathEscaper.Replace(req.URL.EscapedPath())
	req.Header.Set("Accept", "application/json")
	return req
}

var pathEscaper = strings.NewReplacer("+", "%2B", ",", "%2C")
