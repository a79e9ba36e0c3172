package faultmatrix

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// patience lets a call see slurmrestd give up on slurmctld, which takes 10 seconds.
const patience = 12 * time.Second

// worker is one caller of a mixed load.
type worker struct {
	name       string
	accounting bool
	round      func(w *worker, name string)

	*load
	succeeded, failed atomic.Int64
}

// load records how each write ended, under the fact that it would have made true.
type load struct {
	*site
	mu     sync.Mutex
	ledger map[string]string
}

func (w *worker) needs(d fake.Daemon) bool {
	return d == fake.Slurmrestd || w.accounting == (d != fake.Slurmctld)
}

// do runs a call, and reports whether it succeeded. fact is "" for a read.
func (w *worker) do(fact string, run func(context.Context) error) bool {
	deadline := time.Now().Add(patience)
	ctx, cancel := context.WithDeadline(w.t.Context(), deadline)
	defer cancel()
	err := run(ctx)
	w.overrun(w.name, deadline, 0)
	kind := kindOf(err)
	if !slices.Contains([]string{ok, unavailable, ended}, kind) && (fact == "" || kind != unknown) {
		w.t.Errorf("%s: %v", w.name, err)
	}
	if err == nil {
		w.succeeded.Add(1)
	} else {
		w.failed.Add(1)
	}
	if fact != "" {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.ledger[fact] = kind
	}
	return err == nil
}

func jobRound(w *worker, name string) {
	jobs := client.Jobs(w.Client)
	var job *types.V0044Job
	_ = w.do(name+" exists", func(ctx context.Context) (err error) { job, err = jobs.Create(ctx, heldJob(name)); return err }) &&
		w.do(name+" is changed", func(ctx context.Context) error {
			return Err(jobs.Update(ctx, job.GetKey(), api.V0044JobDescMsg{Comment: new("new")}))
		}) &&
		w.do(name+" is cancelled", func(ctx context.Context) error { return jobs.Delete(ctx, job.GetKey()) })
}

func submitRound(w *worker, name string) {
	w.do(name+" exists", func(ctx context.Context) error { return Err(client.Jobs(w.Client).Create(ctx, heldJob(name))) })
}

func accountRound(w *worker, name string) {
	accounts := client.Accounts(w.Client)
	_ = w.do(name+" exists", func(ctx context.Context) error { return Err(accounts.Create(ctx, api.V0044Account{Name: &name})) }) &&
		w.do(name+" is changed", func(ctx context.Context) error {
			return Err(accounts.Update(ctx, types.ObjectKey(name), api.V0044Account{Description: new("new")}))
		})
}

// readRound reads what always exists, so that "not found" and an empty list are both wrong.
func readRound[T any, A getter[T]](of func(client.Client) A, key types.ObjectKey, count func(context.Context, A) (int, error)) func(*worker, string) {
	return func(w *worker, _ string) {
		w.do("", func(ctx context.Context) error { return Err(of(w.Client).Get(ctx, key)) })
		w.do("", func(ctx context.Context) error {
			n, err := count(ctx, of(w.Client))
			if err == nil && n == 0 {
				return fmt.Errorf("the list lacks %s", key)
			}
			return err
		})
	}
}

func counted[T, L any, R client.Reader[T, L]](ctx context.Context, r R) (n int, err error) {
	for _, err = range r.All(ctx) {
		n++
	}
	return n, err
}

func mixedLoad() []*worker {
	return []*worker{
		{name: "jobs", round: jobRound},
		{name: "submits", round: submitRound},
		{name: "nodes", round: readRound(client.Nodes, "n0", counted[types.V0044Node, types.V0044NodeList, client.NodeInterface])},
		{name: "accounts", accounting: true, round: accountRound},
		{name: "qos", accounting: true, round: readRound(client.Qos, "normal", counted[types.V0044Qos, types.V0044QosList, client.QosInterface])},
	}
}

// facts counts what the cluster shows.
func (s *site) facts() map[string]int {
	facts := map[string]int{}
	add := func(name string, changed, cancelled bool) {
		for fact, holds := range map[string]bool{" exists": true, " is changed": changed, " is cancelled": cancelled} {
			if holds {
				facts[name+fact]++
			}
		}
	}
	for _, j := range Must(client.Jobs(s.Client).List(s.t.Context()))(s.t).Items {
		add(j.Name, j.Comment == "new", j.IsFinished())
	}
	for _, a := range Must(client.Accounts(s.Client).List(s.t.Context()))(s.t).Items {
		add(*a.Name, *a.Description == "new", false)
	}
	return facts
}

func (l *load) audit() {
	facts, kinds := l.facts(), map[string]int{}
	for fact, kind := range l.ledger {
		kinds[kind]++
		if n := facts[fact]; n > 1 || kind == ok && n == 0 || kind != ok && kind != unknown && n > 0 {
			l.t.Errorf("%q holds %d times, and the call said %q", fact, n, kind)
		}
	}
	l.t.Logf("writes by result: %v", kinds)
}

func TestEachDaemonStopsUnderLoad(t *testing.T) {
	for _, d := range []fake.Daemon{fake.Slurmrestd, fake.Slurmctld, fake.Slurmdbd, fake.MariaDB} {
		t.Run(string(d), func(t *testing.T) { onSite(t, func(s *site) { stopUnderLoad(s, d) }) })
	}
}

func stopUnderLoad(s *site, d fake.Daemon) {
	l, workers := &load{site: s, ledger: map[string]string{}}, mixedLoad()
	running, finish := context.WithTimeout(s.t.Context(), 3*time.Minute)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer finish()
	for _, w := range workers {
		w.load = l
		wg.Go(func() {
			for prefix, i := Name(w.name), 0; running.Err() == nil; i++ {
				w.round(w, fmt.Sprint(prefix, "-", i))
				time.Sleep(25 * time.Millisecond)
			}
		})
	}
	progress := func(w *worker) {
		target := w.succeeded.Load() + 5
		Eventually(s.t, "the calls of "+w.name+" succeeding", func() bool { return w.succeeded.Load() >= target })
	}
	for _, w := range workers {
		progress(w)
	}
	s.while(d, func() {
		for _, w := range workers {
			if w.needs(d) {
				Eventually(s.t, "a call of "+w.name+" failing", func() bool { return w.failed.Load() > 0 })
			} else {
				progress(w)
			}
		}
	})
	for _, w := range workers {
		progress(w)
	}
	finish()
	wg.Wait()
	for _, w := range workers {
		if !w.needs(d) && w.failed.Load() > 0 {
			s.t.Errorf("%s does not need %s, and %d of its calls failed", w.name, d, w.failed.Load())
		}
	}
	l.audit()
}
