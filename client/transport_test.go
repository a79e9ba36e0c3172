package client_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// serving returns a client for h on a loopback port.
func serving(t *testing.T, cfg client.Config, h http.HandlerFunc) client.Client {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	cfg.Server, cfg.Token = server.URL, auth.Static(secret)
	return Must(client.New(cfg))(t)
}

func getNormal(ctx context.Context, c client.Client) error {
	return Err(client.Qos(c).Get(ctx, "normal"))
}

func rawWrite(ctx context.Context, c client.Client) error {
	return Err(c.API().SlurmV0044PostReservationWithResponse(ctx, api.V0044ReservationDescMsg{}))
}

func TestBadConfig(t *testing.T) {
	for _, server := range []string{"", "host:6820", "ftp://host", "http://", "unix://", "http://user:" + secret + "@host", "http://host?t=" + secret, "http://" + secret + ":x"} {
		_, err := client.New(client.Config{Server: server})
		Is(t, err, client.ErrInvalid)
		Equal(t, strings.Contains(err.Error(), secret), false)
	}
	Is(t, Err(client.New(client.Config{Server: "http://host", Timeout: -1})), client.ErrInvalid)
}

func TestUnixSocket(t *testing.T) {
	dir := Must(os.MkdirTemp("", "s"))(t) // t.TempDir can be too long for a socket
	defer func() { _ = os.RemoveAll(dir) }()
	server := &httptest.Server{Listener: Must(net.Listen("unix", filepath.Join(dir, "s")))(t), Config: &http.Server{Handler: fake.NewCluster()}}
	server.Start()
	defer server.Close()
	OK(t, getNormal(t.Context(), Must(client.New(client.Config{Server: "unix://" + filepath.Join(dir, "s"), Token: auth.Static(secret)}))(t)))
}

func TestHTTPSUnderAPath(t *testing.T) {
	server := httptest.NewUnstartedServer(http.StripPrefix("/hpc", fake.NewCluster()))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	cfg := client.Config{Server: server.URL + "/hpc", Token: auth.Static(secret)}

	err := rawWrite(t.Context(), Must(client.New(cfg))(t))
	says(t, err, "certificate")
	Equal(t, errors.Is(err, client.ErrOutcomeUnknown), false)

	cfg.HTTPClient = server.Client()
	OK(t, getNormal(t.Context(), Must(client.New(cfg))(t)))
	Equal(t, cfg.HTTPClient.CheckRedirect == nil, true)
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token went elsewhere") }))
	defer elsewhere.Close()
	for _, own := range []*http.Client{nil, {}} {
		c := serving(t, client.Config{HTTPClient: own}, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
		says(t, getNormal(t.Context(), c), "redirects are not followed")
	}
}

func TestALostReplyRepeatsOnlyReads(t *testing.T) {
	for name, lose := range map[string]func(http.ResponseWriter){
		"dropped": func(http.ResponseWriter) {},
		"cut": func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "{")
			w.(http.Flusher).Flush()
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := fake.NewCluster()
			var requests, toLose atomic.Int64
			c := serving(t, client.Config{}, func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1); toLose.Swap(0) == 0 {
					cluster.ServeHTTP(w, r)
					return
				}
				lose(w)
				panic(http.ErrAbortHandler)
			})
			reconfigure := func(ctx context.Context, c client.Client) error {
				return Err(c.API().SlurmV0044GetReconfigureWithResponse(ctx))
			}
			for _, write := range []func(context.Context, client.Client) error{rawWrite, reconfigure} {
				toLose.Store(1)
				OK(t, getNormal(t.Context(), c)) // which also leaves a connection for the write to reuse
				toLose.Store(1)
				requests.Store(0)
				err := write(t.Context(), c)
				Is(t, err, client.ErrOutcomeUnknown)
				Equal(t, errors.Is(err, client.ErrUnavailable), false)
				Equal(t, requests.Load(), 1)
			}
		})
	}
}

func TestAWriteThatNeverLeftIsRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		e.Fake.Stop(fake.Slurmrestd)
		Is(t, rawWrite(t.Context(), e.Client), client.ErrUnavailable)
		time.AfterFunc(50*time.Millisecond, func() { e.Fake.Start(fake.Slurmrestd) })
		OK(t, rawWrite(t.Context(), e.Client))
	})
}

func stalling(t *testing.T) client.Client {
	return Fake(t).Tap(func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	})
}

func TestCallsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := stalling(t), time.Now()
		Is(t, getNormal(t.Context(), c), client.ErrUnavailable)
		Equal(t, time.Since(start), 2*time.Minute)

		within := func(call func(context.Context, client.Client) error) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start := time.Now()
			err := call(ctx, c)
			Equal(t, time.Since(start), time.Second)
			// Once the context is over, nothing is sent, so the outcome is known.
			Is(t, rawWrite(ctx, c), context.DeadlineExceeded)
			return err
		}
		Is(t, within(getNormal), context.DeadlineExceeded)
		err := within(rawWrite)
		Is(t, err, client.ErrOutcomeUnknown)
		Equal(t, errors.Is(err, context.DeadlineExceeded), false)
	})
}

func TestReplySizeIsCapped(t *testing.T) {
	for _, length := range []string{"", "9000000000"} {
		c := serving(t, client.Config{MaxReplyBytes: 1 << 20}, func(w http.ResponseWriter, _ *http.Request) {
			if length != "" {
				w.Header().Set("Content-Length", length)
			}
			for range 1 << 12 {
				if _, err := w.Write(make([]byte, 1<<16)); err != nil {
					return
				}
			}
			t.Error("the client read 256 MiB")
		})
		says(t, getNormal(t.Context(), c), "MaxReplyBytes")
	}
}

func TestRequestsInFlightAreCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inFlight atomic.Int64
		c := Fake(t).Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if !isPing(r) {
				inFlight.Add(1)
				defer inFlight.Add(-1)
				time.Sleep(3 * time.Second)
			}
			return cluster.RoundTrip(r)
		})
		var wg sync.WaitGroup
		for range 200 {
			wg.Go(func() {
				if err := getNormal(t.Context(), c); err != nil {
					t.Error(err)
				}
			})
		}
		defer wg.Wait()
		time.Sleep(time.Second)
		Equal(t, inFlight.Load(), 24) // a quarter is kept for the other daemon
		for range 200 {
			wg.Go(func() { _ = rawWrite(t.Context(), c) })
		}
		time.Sleep(time.Second)
		Equal(t, inFlight.Load(), 32)
	})
}

func TestTextStaysTextInAPath(t *testing.T) {
	var got string
	c := serving(t, client.Config{}, func(_ http.ResponseWriter, r *http.Request) { got = r.RequestURI })
	OK(t, Err(c.API().SlurmV0044GetReservationWithResponse(t.Context(), "a+b,c/d?e f%@$&=:", nil)))
	Equal(t, got, "/slurm/v0.0.44/reservation/a%2Bb%2Cc%2Fd%3Fe%20f%25%40%24%26%3D%3A")
}
