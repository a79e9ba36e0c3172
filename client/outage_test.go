package client_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestFailover(t *testing.T) {
	refused := &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}
	for name, c := range map[string]struct {
		resp      *http.Response
		err       error
		writeGoes bool
	}{
		"refused":     {nil, refused, true},
		"reply lost":  {nil, io.ErrUnexpectedEOF, false},
		"proxy's 502": {canned(502, "text/html", ""), nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			var hosts string
			connect := func() client.Client {
				e := Fake(t)
				e.Config.Server, e.Config.Fallbacks, hosts = "http://a.invalid/prefix", []string{"http://b.invalid"}, ""
				return e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
					if hosts += r.URL.Host[:1]; r.URL.Host == "a.invalid" {
						return c.resp, c.err
					}
					return cluster.RoundTrip(r)
				})
			}
			reader := connect()
			OK(t, getNormal(t.Context(), reader))
			OK(t, getNormal(t.Context(), reader))
			Equal(t, hosts, "abb")

			writer := connect()
			_ = rawWrite(t.Context(), writer)
			Equal(t, hosts, map[bool]string{true: "ab", false: "a"}[c.writeGoes])
			hosts = ""
			OK(t, rawWrite(t.Context(), writer))
			Equal(t, hosts, "b")
		})
	}
}

func isPing(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/ping/") }

func TestCallsDoNotPileUpOnADeadDaemon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		var waiting, dead atomic.Int64
		c := e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if strings.HasPrefix(r.URL.Path, "/slurm/") && !isPing(r) && dead.Load() == 1 {
				waiting.Add(1)
				defer waiting.Add(-1)
				time.Sleep(10 * time.Second) // as slurmrestd does
			}
			return cluster.RoundTrip(r)
		})
		statuses := make(chan int, 500)
		flood := func() (wg *sync.WaitGroup) {
			wg = new(sync.WaitGroup)
			for range cap(statuses) {
				wg.Go(func() {
					status := http.StatusBadGateway // as good as the reply that it shares
					if resp, err := c.API().SlurmV0044GetPartitionsWithResponse(t.Context(), nil); err == nil {
						status = resp.StatusCode()
					}
					statuses <- status
				})
			}
			return wg
		}
		expect := func(status int) {
			for range cap(statuses) {
				Equal(t, <-statuses, status)
			}
		}
		dead.Store(1)
		e.Fake.Stop(fake.Slurmctld)
		start, wg := time.Now(), flood()
		for range 15 {
			time.Sleep(time.Second)
			if n := waiting.Load(); n > 2 {
				t.Errorf("%d requests wait in slurmrestd", n)
			}
		}
		OK(t, getNormal(t.Context(), c))
		Equal(t, time.Since(start), 15*time.Second)
		wg.Wait()
		expect(http.StatusBadGateway)
		if took := time.Since(start); took > 45*time.Second {
			t.Errorf("the last caller waited for %v", took)
		}

		dead.Store(0)
		e.Fake.Start(fake.Slurmctld)
		start = time.Now()
		flood().Wait()
		expect(http.StatusOK)
		Equal(t, time.Since(start), 0)
	})
}

// slurmrestd goes on trying for 10 seconds after its caller has hung up.
func TestImpatientCallersDoNotPileUpEither(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, sent := Fake(t), 0
		e.Fake.Stop(fake.Slurmctld)
		mend := e.Fake.Break(fake.NoReply, func(r *http.Request) bool {
			if !isPing(r) {
				sent++
			}
			return !isPing(r)
		})
		list := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return Err(client.Nodes(e.Client).List(ctx))
		}
		for range 10 {
			Is(t, list(), context.DeadlineExceeded)
		}
		Equal(t, sent, 2)
		mend()
		e.Fake.Start(fake.Slurmctld)
		OK(t, list())
	})
}

func TestSlowRequestsDoNotHoldUpOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		e.Fake.Break(fake.ReplyStalled, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/jobs/") })
		for range 10 {
			go func() { _ = Err(client.Jobs(e.Client).List(t.Context())) }()
		}
		synctest.Wait()
		start := time.Now()
		Must(client.Nodes(e.Client).Get(t.Context(), "n0"))(t)
		Equal(t, time.Since(start), 100*time.Millisecond)
	})
}

func TestGivingUpOnAReplyIsNoSignOfAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, pings := Fake(t), 0
		e.Fake.Break(fake.ReplyStalled, func(r *http.Request) bool {
			if isPing(r) {
				pings++
			}
			return true
		})
		for range 5 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			Is(t, getNormal(ctx, e.Client), context.DeadlineExceeded)
			cancel()
		}
		Equal(t, pings, 0)
	})
}

func TestASharedFailureHoldsNoErrorNumbers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		e.Config.MaxRetries = -1
		e.Fake.Stop(fake.Slurmctld)
		nodes := client.Nodes(e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if !isPing(r) {
				time.Sleep(10 * time.Second)
			}
			return cluster.RoundTrip(r)
		}))
		var wg sync.WaitGroup
		defer wg.Wait()
		for range 2 {
			wg.Go(func() { _ = Err(nodes.List(t.Context())) })
			time.Sleep(time.Second)
		}
		err := Err(nodes.List(t.Context()))
		Is(t, err, client.ErrUnavailable)
		says(t, err, "not sent, because another request found the daemon down: slurmctld is down")
		failure, _ := errors.AsType[*client.Error](err)
		Equal(t, len(failure.Errors), 0)
	})
}

func TestARefusedTokenIsRenewedOnce(t *testing.T) {
	for lifespan, want := range map[time.Duration]int{time.Hour: http.StatusOK, -time.Hour: http.StatusNetworkAuthenticationRequired} {
		asked := 0
		c := Fake(t).NewClient(func(cfg *client.Config) {
			cfg.Token = auth.Cached(auth.Func(func(context.Context) (string, error) {
				if asked++; asked == 1 {
					return fake.Token("", time.Hour), nil // looks fresh, and is refused
				}
				return fake.Token("root", lifespan), nil
			}))
		})
		Equal(t, Must(c.API().SlurmV0044GetPartitionsWithResponse(t.Context(), nil))(t).StatusCode(), want)
		Equal(t, asked, 2)
	}
}

func TestAUserThatSlurmWouldMisreadIsRefused(t *testing.T) {
	for _, name := range []string{"", "0", "+00", " root", "alice\r\nX: y"} {
		Is(t, getNormal(auth.AsUser(t.Context(), name), Fake(t).Client), client.ErrInvalid)
	}
}
