package fake_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// seen sums up what a plain HTTP client makes of a read.
func seen(t *testing.T, via http.RoundTripper, base string) string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	req := Must(http.NewRequestWithContext(ctx, http.MethodGet, base+"/slurmdb/v0.0.44/qos/", nil))(t)
	req.Header.Set("X-Slurm-User-Token", "any")
	broke := func() string { return map[bool]string{true: "silence", false: "a broken connection"}[ctx.Err() != nil] }
	resp, err := via.RoundTrip(req)
	if err != nil {
		return broke()
	}
	defer func() { _ = resp.Body.Close() }()
	head := resp.Status + " " + resp.Header.Get("Content-Type") + resp.Header.Get("Location") + resp.Header.Get("Retry-After")
	switch n, err := io.CopyN(io.Discard, resp.Body, 1<<20); {
	case err == nil:
		return head + ", without end"
	case err != io.EOF && n > 0: //nolint:errorlint // CopyN returns it bare
		return head + ", then " + broke()
	}
	return head
}

func TestFaultsLookAlikeInProcessAndOnASocket(t *testing.T) {
	const whole = "200 OK application/json"
	for f, want := range map[fake.Fault]string{
		fake.RequestLost:     "a broken connection",
		fake.LoginPage:       "200 OK text/html",
		fake.Redirect:        "307 Temporary Redirect text/html/login",
		fake.TooManyRequests: "429 Too Many Requests text/html1",
		fake.ReplyLost:       "a broken connection",
		fake.ReplyCut:        whole + ", then a broken connection",
		fake.NoReply:         "silence",
		fake.ReplyStalled:    whole + ", then silence",
		fake.ReplyEndless:    whole + ", without end",
		fake.BadGateway:      "502 Bad Gateway text/html",
		fake.GatewayTimeout:  "504 Gateway Timeout text/html",
	} {
		t.Run(string(f), func(t *testing.T) {
			t.Parallel()
			cluster := fake.NewCluster()
			server := httptest.NewServer(cluster)
			defer server.Close()
			for _, via := range []http.RoundTripper{cluster.Config().HTTPClient.Transport, server.Client().Transport} {
				cluster.BreakOnce(f, nil)
				Equal(t, seen(t, via, server.URL), want)
				Equal(t, seen(t, via, server.URL), whole)
				defer cluster.Break(f, fake.Writes)()
			}
		})
	}
}
