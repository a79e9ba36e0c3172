package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// exchange carries what the latest attempt found out. It travels in the
// context, because neither net/http nor the retry hook passes it on.
type exchange struct {
	write bool
	token string
	body  *reply.Body
	// failure is why the latest attempt failed.
	failure *slurmerr.Error
	// outage is the latest failure that was worth a retry.
	outage *slurmerr.Error
	// lost means that the request may have arrived, and no whole reply came.
	lost  bool
	retry bool
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// interrupted returns the error for a call that ran out of time, naming the outage that used it up.
func (x *exchange) interrupted(reason error, why string) *slurmerr.Error {
	if x.outage != nil {
		return slurmerr.Recast(x.outage, slurmerr.ErrUnavailable, "%s, after", why)
	}
	return slurmerr.New(reason, "%s", why)
}

// attempter makes one attempt: it sets the token, takes a connection slot,
// sends the request and reads the whole reply.
type attempter struct {
	next     http.RoundTripper
	token    func(context.Context) (string, error)
	slots    chan struct{}
	maxBytes int64
}

func (a *attempter) RoundTrip(req *http.Request) (*http.Response, error) {
	x := exchangeOf(req.Context())
	*x = exchange{write: x.write, outage: x.outage}
	resp, failure := a.attempt(req, x)
	x.failure = failure
	if x.retry && req.Context().Err() == nil {
		x.outage = failure
	}
	if resp == nil {
		return nil, failure
	}
	return resp, nil
}

func (a *attempter) attempt(req *http.Request, x *exchange) (*http.Response, *slurmerr.Error) {
	ctx := req.Context()
	select {
	case a.slots <- struct{}{}:
		defer func() { <-a.slots }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, slurmerr.From(ctx.Err())
	}

	var conn connTrace
	req = req.Clone(conn.watch(ctx))
	if a.token != nil {
		var err error
		if x.token, err = a.token(ctx); err != nil {
			return nil, &slurmerr.Error{Reason: slurmerr.ErrUnauthorized, Message: "getting a token: " + err.Error(), Cause: err}
		}
		req.Header.Set("X-SLURM-USER-TOKEN", x.token)
	}
	if x.write && req.Method == http.MethodGet {
		// net/http replays a GET whose connection broke, unless it has a body that cannot be rewound.
		req.Body, req.GetBody = io.NopCloser(strings.NewReader("")), nil
	}

	resp, err := a.next.RoundTrip(req)
	if err != nil {
		x.lost = !conn.neverSent(err)
		return nil, x.broke(err)
	}
	data, err := readBody(resp, a.maxBytes)
	if err != nil {
		x.lost = true
		return nil, x.broke(err)
	}
	x.body = reply.NewBody(data, x.write, x.token)
	resp.Body = http.NoBody
	if resp.StatusCode == http.StatusOK {
		return resp, nil
	}
	failure, retry := reply.Judge(resp, x.body)
	x.retry = retry
	return resp, failure
}

// broke judges an attempt that got no whole reply.
func (x *exchange) broke(err error) *slurmerr.Error {
	e := &slurmerr.Error{Message: reply.Redact(err.Error(), x.token)}
	if e.Message == err.Error() {
		e.Cause = err
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, tooLarge := errors.AsType[tooLargeError](err)
	if !badCertificate && !tooLarge {
		e.Reason = slurmerr.ErrUnavailable
		x.retry = !x.write || !x.lost
	}
	return e
}

// connTrace records how far net/http got towards a connection.
type connTrace struct{ asked, got atomic.Bool }

func (c *connTrace) watch(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { c.asked.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { c.got.Store(true) },
	})
}

// neverSent reports whether the request provably did not leave. A caller's own
// RoundTripper may not trace, so silence proves nothing.
func (c *connTrace) neverSent(err error) bool {
	op, isOp := errors.AsType[*net.OpError](err)
	return !c.got.Load() && (c.asked.Load() || isOp && op.Op == "dial")
}
