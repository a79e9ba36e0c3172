package faultmatrix

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/internal/fault"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// site is a cluster whose daemons can be stopped and whose replies can be spoiled.
type site struct {
	*Env
	t *testing.T
	// record is a job that accounting knows, and running one that runs, once a test has needed them.
	record, running types.ObjectKey
}

// onSite runs test on the fake with a fake clock, or on Slurm. Either way, a goroutine that is left fails it.
func onSite(t *testing.T, test func(*site)) {
	if !New(t).Real() {
		synctest.Test(t, func(t *testing.T) { test(&site{Env: Fake(t), t: t}) })
		return
	}
	test(&site{Env: Slurm(t), t: t})
}

// TestMain fails if a goroutine of the library or a connection of a client outlives the tests.
func TestMain(m *testing.M) {
	code := m.Run()
	// Idle connections last for 5 seconds.
	for deadline := time.Now().Add(30 * time.Second); code == 0 && leaked() != ""; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			fmt.Println("FAIL: goroutines are left:\n" + leaked())
			code = 1
		}
	}
	os.Exit(code)
}

func leaked() (stacks string) {
	all := make([]byte, 1<<20)
	for _, stack := range strings.Split(string(all[:runtime.Stack(all, true)]), "\n\n")[1:] {
		if strings.Contains(stack, "slurm-client/") || strings.Contains(stack, "net/http.") {
			stacks += stack + "\n\n"
		}
	}
	return stacks
}

// while runs test during an outage of d.
func (s *site) while(d fake.Daemon, test func()) {
	if s.Real() {
		s.Lab("stop", string(d))
		defer s.Lab("start", string(d))
	} else {
		s.Fake.Stop(d)
		defer s.Fake.Start(d)
	}
	test()
}

// proxy returns a loopback server, not yet started, that passes requests to the cluster through faults.
func (s *site) proxy(faults *fault.Injector) *httptest.Server {
	pool := &http.Transport{}
	cluster := cmp.Or(s.Config.HTTPClient, &http.Client{Transport: pool}).Transport
	upstream := RoundTripFunc(func(r *http.Request) (*http.Response, error) {
		// As in a real proxy, a request that has gone on is not called back.
		out := r.Clone(context.WithoutCancel(r.Context()))
		out.RequestURI, out.URL.Scheme, out.URL.Host = "", "http", strings.TrimPrefix(s.Config.Server, "http://")
		return cluster.RoundTrip(out)
	})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer pool.CloseIdleConnections() // slurmrestd has few
		fault.Serve(w, r, RoundTripFunc(func(r *http.Request) (*http.Response, error) { return faults.Send(r, upstream) }))
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.t.Cleanup(server.Close)
	return server
}

// via returns a client that connects to server with a pool of its own.
func (s *site) via(server string, edit func(*client.Config)) client.Client {
	return s.NewClient(func(cfg *client.Config) {
		cfg.Server, cfg.HTTPClient = server, nil
		edit(cfg)
	})
}

// spoiled returns a client for which the requests that match meet f. mend ends that,
// and returns once the cluster has dealt with every request that reached it.
func (s *site) spoiled(f fake.Fault, match func(*http.Request) bool) (c client.Client, mend func()) {
	limited := func(bytes int64) func(*client.Config) {
		return func(cfg *client.Config) { cfg.MaxRetries, cfg.MaxReplyBytes = 1, bytes }
	}
	if !s.Real() {
		return s.NewClient(limited(1 << 20)), s.Fake.Break(f, match)
	}
	var faults fault.Injector
	faults.Add(f, match, false)
	server := s.proxy(&faults)
	server.Start()
	return s.via(server.URL, limited(16<<20)), func() {
		_ = server.Listener.Close() // first, or a retry could stall on a new connection
		server.CloseClientConnections()
		server.Close()
	}
}

// overrun reports a call that returned more than grace after its deadline.
func (s *site) overrun(name string, deadline time.Time, grace time.Duration) {
	if s.Real() {
		grace += 2 * time.Second // for a busy machine; the fake's clock is exact
	}
	if late := time.Since(deadline); late > grace {
		s.t.Errorf("%s outlived its context by %v", name, late)
	}
}
