package transport

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// send makes one HTTP exchange and reads the whole reply.
func (t *Transport) send(ctx context.Context, x *exchange, to Endpoint) outcome {
	if ctx.Err() != nil {
		return outcome{failure: slurmerr.From(ctx.Err())}
	}
	var conn connTrace
	x.report.Attempts++
	x.report.BytesSent += int64(len(x.body))
	resp, err := to.next.RoundTrip(x.request(to.base).WithContext(conn.watch(ctx)))
	if err != nil {
		return x.broke(err, !conn.neverSent(err))
	}
	data, err := x.read(resp, t.MaxReplyBytes)
	if err != nil {
		out := x.broke(err, true)
		out.began = resp.StatusCode == http.StatusOK
		out.retry = out.retry && (x.sink == nil || x.sink.Repeatable())
		return out
	}
	body := reply.NewBody(data, x.write, x.token, t.MaxReplyBytes)
	resp.Body = body
	out := outcome{resp: resp}
	if resp.StatusCode != http.StatusOK {
		out.failure, out.retry = reply.Judge(resp, body)
	}
	return out
}

func (x *exchange) read(resp *http.Response, limit int64) ([]byte, error) {
	if resp.Body == nil {
		return nil, nil
	}
	src := &reply.Source{Body: resp.Body, Size: resp.ContentLength, Limit: limit}
	defer func() {
		x.report.BytesReceived += src.Count
		_ = resp.Body.Close()
	}()
	if x.sink != nil && resp.StatusCode == http.StatusOK {
		return x.sink.Consume(src)
	}
	return src.ReadAll()
}

func (x *exchange) request(base *url.URL) *http.Request {
	u := *base
	u.RawPath, u.RawQuery = base.EscapedPath()+x.route.API+"/"+x.version+"/"+x.route.Rest, x.query
	u.Path, _ = url.PathUnescape(u.RawPath)
	req := &http.Request{Method: x.method, URL: &u, Host: u.Host, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: make(http.Header, 4)}
	maps.Copy(req.Header, x.header)
	req.Header.Set("Accept", "application/json")
	if x.token != "" {
		req.Header.Set("X-Slurm-User-Token", x.token)
	}
	if x.user != "" {
		req.Header.Set("X-Slurm-User-Name", x.user)
	}
	switch {
	case len(x.body) > 0:
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(x.body)), nil }
		req.Body, _ = req.GetBody()
		req.ContentLength = int64(len(x.body))
	case x.write && x.method == http.MethodGet:
		// net/http replays a GET whose connection broke, unless it has a body that cannot be rewound.
		req.Body = io.NopCloser(strings.NewReader(""))
	}
	return req
}

// broke judges an exchange that got no whole reply.
func (x *exchange) broke(err error, lost bool) outcome {
	out := outcome{failure: &slurmerr.Error{Message: reply.Redact(err.Error(), x.token)}, lost: lost}
	if out.failure.Message == err.Error() {
		out.failure.Cause = err
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if !badCertificate && !errors.Is(err, reply.ErrTooLarge) {
		out.failure.Reason = slurmerr.ErrUnavailable
		out.retry = !x.write || !lost
	}
	return out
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
