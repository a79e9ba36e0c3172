package client_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

type plainToken struct{ Secret string }

func (p plainToken) Token(context.Context) (string, error) { return p.Secret, nil }

func TestPrintingAConfigShowsNoSecret(t *testing.T) {
	cfg := client.Config{Server: "http://host", Fallbacks: []string{"http://u:" + secret + "@host"}, Token: plainToken{secret}}
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v %s %v", cfg, cfg, cfg, cfg, &cfg)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "config", cfg)
	if strings.Contains(out.String(), secret) || strings.Count(out.String(), "http://host") != 6 {
		t.Error(out.String())
	}
}

func TestConfigFromEnv(t *testing.T) {
	server := httptest.NewServer(fake.NewCluster())
	defer server.Close()
	t.Setenv("SLURMRESTD_URL", "")
	Is(t, Err(client.ConfigFromEnv()), client.ErrInvalid)

	t.Setenv("SLURMRESTD_URL", "unix://"+filepath.Join(t.TempDir(), "absent")+", "+server.URL+"\n")
	t.Setenv("SLURM_JWT", "SLURM_JWT="+secret+"\n")
	t.Setenv("SLURM_JWT_FILE", "")
	OK(t, getNormal(t.Context(), Must(client.New(Must(client.ConfigFromEnv())(t)))(t)))

	t.Setenv("SLURM_JWT_FILE", "token")
	says(t, Err(client.ConfigFromEnv()), "unset one")
}

func TestBadTLSFiles(t *testing.T) {
	server := httptest.NewTLSServer(fake.NewCluster())
	defer server.Close()
	certFile, textFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "text")
	OK(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	OK(t, os.WriteFile(textFile, []byte("text"), 0o600))
	connect := func(address string, files client.TLSConfig) (client.Client, error) {
		return client.New(client.Config{Server: address, Token: auth.Static(secret), TLS: files})
	}
	OK(t, getNormal(t.Context(), Must(connect(server.URL, client.TLSConfig{CAFile: certFile}))(t)))
	says(t, Err(connect(server.URL, client.TLSConfig{CAFile: textFile})), "no PEM certificate")
	says(t, Err(connect(server.URL, client.TLSConfig{CertFile: certFile})), "KeyFile")
	says(t, Err(connect("http://host", client.TLSConfig{CAFile: certFile})), "not https")
}

func TestEachRequestIsReportedAndLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		var reports []client.RequestReport
		var logged strings.Builder
		c := e.NewClient(func(cfg *client.Config) {
			cfg.Token = auth.Static(secret)
			cfg.OnRequest = func(_ context.Context, r client.RequestReport) { reports = append(reports, r) }
			cfg.Logger = slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
		})
		Is(t, Err(client.Qos(c).Get(t.Context(), "missing")), client.ErrNotFound)
		e.Fake.Stop(fake.Slurmctld)
		OK(t, rawWrite(t.Context(), c))

		summary := func(r client.RequestReport) string {
			return fmt.Sprintln(r.Operation, r.StatusCode, r.Attempts, r.BytesSent, r.BytesReceived > 0, r.Duration > 0, Reason(r.Err))
		}
		Equal(t, len(reports), 2)
		Equal(t, summary(reports[0]), "slurmdb_get_single_qos 200 1 0 true false ok\n")
		Equal(t, summary(reports[1]), "slurm_post_reservation 502 3 6 true true unavailable\n")
		if text := logged.String(); strings.Contains(text, secret) || !strings.Contains(text, "attempts=3") || !strings.Contains(text, "found nothing") {
			t.Error(text)
		}
	})
}

type everySecond struct{ ticks <-chan time.Time }

func (l everySecond) Wait(ctx context.Context) error {
	select {
	case <-l.ticks:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestRateLimiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := Fake(t).NewClient(func(cfg *client.Config) { cfg.RateLimiter = everySecond{time.Tick(time.Second)} })
		start := time.Now()
		for range 3 {
			OK(t, getNormal(t.Context(), c))
		}
		Equal(t, time.Since(start), 3*time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		Is(t, rawWrite(ctx, c), context.DeadlineExceeded)
	})
}

func TestRetryAfterIsHonouredWithinTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limited := false
		c := Fake(t).Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if limited = !limited; !limited {
				return cluster.RoundTrip(r)
			}
			resp := canned(http.StatusTooManyRequests, "text/html", "")
			resp.Header.Set("Retry-After", "30")
			return resp, nil
		})
		start := time.Now()
		OK(t, getNormal(t.Context(), c))
		Equal(t, time.Since(start).Truncate(time.Second), 30*time.Second)

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		start = time.Now()
		Is(t, getNormal(ctx, c), client.ErrUnavailable)
		Equal(t, time.Since(start), 0)
	})
}
