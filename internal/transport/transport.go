// Package transport sends requests to slurmrestd. A request passes these steps, a file each:
//
//	transport.go  the timeout, and the report of how it went
//	version.go    the API version that the server speaks
//	retry.go      repeats, where they are safe
//	admit.go      the rate limit and the cap on connections
//	gate.go       daemons that are down
//	token.go      the token and the user; a refused token is renewed
//	failover.go   the next address when one does not answer
//	send.go       one HTTP exchange
package transport

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Options configures a Transport. Package client documents the fields and fills in the defaults.
type Options struct {
	// Endpoints are tried in turn. Requests are addressed to the first.
	Endpoints []Endpoint
	// HTTPClient gives its Timeout and its Jar. Its Transport is in the endpoints.
	HTTPClient    http.Client
	Token         auth.Provider
	User          string
	APIVersion    string
	Timeout       time.Duration
	MaxRetries    int
	MaxConns      int
	MaxReplyBytes int64
	RateLimit     func(context.Context) error
	Observe       func(context.Context, Report)
}

// Report describes one request, with all its attempts.
type Report struct {
	// Operation is the spec's name for it less the version, such as "slurm_get_job".
	// It holds no object's name, so it suits a metric's label.
	Operation string
	// StatusCode is the HTTP status of the last reply, or 0 if there was none.
	StatusCode int
	// Attempts counts how often it was sent.
	Attempts int
	// BytesSent and BytesReceived count the bodies of all attempts.
	BytesSent, BytesReceived int64
	Duration                 time.Duration
	// Err is set if no reply came, or one with a status of 400 or more.
	Err error
}

// Transport is the generated client's HttpRequestDoer.
type Transport struct {
	Options
	retrier *retryablehttp.Client
	gates   gates
	version versionState
	// current is the index of the endpoint to try first.
	current atomic.Int64
	// probeFailed is when the controller last did not answer the question about a token.
	probeFailed atomic.Pointer[time.Time]
}

// New returns a Transport.
func New(o Options) *Transport {
	t := &Transport{Options: o, gates: newGates(o.MaxConns)}
	t.retrier = t.newRetrier()
	return t
}

// exchange is one request on its way through the steps.
type exchange struct {
	method  string
	route   apiversion.Route
	version string
	need    apiversion.Need
	query   string
	header  http.Header
	body    []byte
	write   bool
	sink    reply.Sink

	token  string
	user   string
	report *Report
}

// outcome is how an attempt ended.
type outcome struct {
	// resp is nil unless a whole reply came. Its Body is a *reply.Body.
	resp *http.Response
	// failure is nil for a 200.
	failure *slurmerr.Error
	// lost means that the request may have arrived, and no whole reply came.
	lost bool
	// began means that the lost reply began as a 200, so its daemon is up.
	began bool
	// retry means that it is useful and safe to send the request again.
	retry bool
}

func (o outcome) status() int {
	if o.resp == nil {
		return 0
	}
	return o.resp.StatusCode
}

// Do sends req. It returns a reply of any status, with its body read into a
// *reply.Body, or else a *slurmerr.Error.
func (t *Transport) Do(req *http.Request) (*http.Response, error) {
	start := time.Now()
	x, err := t.newExchange(req)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(req.Context(), t.Timeout, errTimeout)
	defer cancel()
	out := t.withVersion(ctx, x)
	if x.write && out.lost {
		out.failure = slurmerr.Recast(out.failure, slurmerr.ErrOutcomeUnknown, "the request may have arrived, but its reply did not")
	}
	if t.Observe != nil {
		x.report.StatusCode, x.report.Duration = out.status(), time.Since(start)
		if out.resp == nil || out.status() >= http.StatusBadRequest {
			x.report.Err = out.failure
		}
		t.Observe(req.Context(), *x.report)
	}
	if out.resp == nil {
		return nil, out.failure
	}
	out.resp.Request = req
	out.resp.Body.(*reply.Body).Failure = out.failure
	return out.resp, nil
}

// pathEscaper mends the generated builders' paths: slurmrestd has no route for the punctuation that they leave raw.
var pathEscaper = strings.NewReplacer("+", "%2B", ",", "%2C", "@", "%40", "$", "%24", "&", "%26", "=", "%3D", ":", "%3A")

func (t *Transport) newExchange(req *http.Request) (*exchange, error) {
	path := strings.TrimPrefix(req.URL.EscapedPath(), t.Endpoints[0].base.EscapedPath())
	x := &exchange{method: req.Method, route: apiversion.Parse(req.Method, pathEscaper.Replace(path)), query: req.URL.RawQuery, header: req.Header}
	if x.route.Operation() == "" {
		// The builders let a name such as ".." collapse the path.
		return nil, slurmerr.New(slurmerr.ErrInvalid, "a name in the path is empty, \".\" or \"..\"")
	}
	x.write, x.sink, x.report = x.route.Writes(), reply.TakeSink(req.Context()), &Report{Operation: x.route.Operation()}
	if req.Body != nil {
		defer func() { _ = req.Body.Close() }()
		// Read whole, because slurmrestd needs a Content-Length.
		body := bytes.NewBuffer(make([]byte, 0, max(req.ContentLength, 0)+bytes.MinRead))
		if _, err := io.Copy(body, req.Body); err != nil {
			return nil, slurmerr.New(slurmerr.ErrInvalid, "reading the request body: %v", err)
		}
		x.body = body.Bytes()
	}
	return x, nil
}

// probe returns a small read that finds something out on behalf of x.
func (x *exchange) probe(api, version, rest string) *exchange {
	return &exchange{method: http.MethodGet, route: apiversion.Route{API: api, Rest: rest}, version: version, header: http.Header{}, token: x.token, user: x.user, report: &Report{}}
}
