package faultmatrix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// The kinds of error, as kindOf names them.
const (
	ok          = "ok"
	unavailable = "unavailable"
	unsupported = "unsupported"
	unknown     = "outcome unknown"
	partial     = "partly applied"
	tooLarge    = "too large"
	ended       = "context ended"
)

func kindOf(err error) string {
	e, isOurs := errors.AsType[*client.Error](err)
	switch {
	case !isOurs && err != nil:
		return fmt.Sprintf("a %T", err)
	case !isOurs || e.Reason != nil:
		return Reason(err)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return ended
	case strings.Contains(err.Error(), "MaxReplyBytes"):
		return tooLarge
	}
	return err.Error()
}

// faults gives the error of a read and of a write that meet each fault, and whether the request arrives.
var faults = map[fake.Fault]struct {
	read, write string
	arrives     bool
}{
	fake.RequestLost:     {unavailable, unknown, false},
	fake.LoginPage:       {unavailable, unknown, false},
	fake.Redirect:        {unsupported, unsupported, false},
	fake.TooManyRequests: {unavailable, unavailable, false},
	fake.ReplyLost:       {unavailable, unknown, true},
	fake.ReplyCut:        {unavailable, unknown, true},
	fake.NoReply:         {ended, unknown, true},
	fake.ReplyStalled:    {ended, unknown, true},
	fake.ReplyEndless:    {tooLarge, unknown, true},
	fake.BadGateway:      {unavailable, unknown, true},
	fake.GatewayTimeout:  {unavailable, unknown, true},
}

func sorted[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func TestEachFaultAgainstEachRead(t *testing.T) {
	onSite(t, func(s *site) {
		all := reads(s.submit(Name("job")))
		for _, f := range sorted(faults) {
			var wg sync.WaitGroup
			c, mend := s.spoiled(f, nil)
			for name, read := range all {
				want, patience := faults[f].read, time.Minute
				waitsItOut := want == unavailable && strings.Contains(name, "Wait")
				if want == ended || waitsItOut {
					patience = 3 * time.Second
				}
				wg.Go(func() {
					deadline := time.Now().Add(patience)
					ctx, cancel := context.WithDeadline(s.t.Context(), deadline)
					defer cancel()
					err := read(ctx, c)
					s.overrun(name, deadline, 0)
					if waitsItOut && !errors.Is(err, context.DeadlineExceeded) || !waitsItOut && kindOf(err) != want {
						s.t.Errorf("%s, %s: got %v, want %q", f, name, err, want)
					}
				})
			}
			wg.Wait()
			mend()
		}
	})
}

// trial is one call whose requests meet a fault, from a chosen one on.
type trial struct {
	// from is the index of the first request to spoil, or firstWrite.
	from int
	// once spares the requests after it.
	once bool

	mu   sync.Mutex
	seen int
	// hit, hitWrite and wrote say that a request was spoiled, that it was a write, and that a write had got through before.
	hit, hitWrite, wrote bool
	spoiledWrites        map[string]int
}

const firstWrite = -1

func (tr *trial) spoils(r *http.Request) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	isWrite := fake.Writes(r)
	chosen := !tr.hit && (tr.seen == tr.from || tr.from == firstWrite && isWrite)
	tr.seen++
	switch {
	case chosen:
		tr.hit, tr.hitWrite = true, isWrite
	case !tr.hit:
		tr.wrote = tr.wrote || isWrite
	}
	if isWrite && tr.hit {
		tr.spoiledWrites[fmt.Sprint(r.Method, " ", r.URL.Path, " ", r.ContentLength)]++
	}
	return chosen || tr.hit && !tr.once
}

// run returns false if the call has too few requests to meet the fault.
func (tr *trial) run(s *site, f fake.Fault, name string, w write) (hit bool) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	var stall sync.Once
	deadline := make(chan time.Time, 1)
	tr.spoiledWrites = map[string]int{}
	c, mend := s.spoiled(f, func(r *http.Request) bool {
		spoils := tr.spoils(r)
		if spoils && faults[f].read == ended {
			stall.Do(func() {
				deadline <- time.Now().Add(50 * time.Millisecond)
				time.AfterFunc(50*time.Millisecond, cancel)
			})
		}
		return spoils
	})
	err := w.run(ctx, c)
	name = fmt.Sprintf("%s, %s at request %d (once: %t)", name, f, tr.from, tr.once)
	if len(deadline) > 0 {
		s.overrun(name, <-deadline, w.grace)
	}
	mend()
	if problem := tr.judge(f, w, kindOf(err)); problem != "" {
		s.t.Errorf("%s: %s; the error is %v", name, problem, err)
	}
	return tr.hit
}

// judge returns what is wrong with a call's result, or "".
func (tr *trial) judge(f fake.Fault, w write, kind string) string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	var want []string
	switch {
	case !tr.hit:
		want = []string{ok}
	case tr.wrote && tr.hitWrite && w.prepares:
		want = []string{faults[f].write, ok, partial}
	case tr.wrote:
		want = []string{ok, unknown, partial}
	case tr.hitWrite:
		want = []string{faults[f].write}
	default:
		want = []string{faults[f].read}
	}
	// A retry may succeed, and so may the route that a verb keeps for older releases.
	if tr.once && (want[0] == unavailable || want[0] == unsupported || w.recovers) {
		want = append(want, ok)
	}
	if !slices.Contains(want, kind) {
		return fmt.Sprintf("want one of %q", want)
	}
	for request, times := range tr.spoiledWrites {
		if times > 1 && faults[f].write == unknown {
			return request + " was repeated"
		}
	}
	if w.effects == nil {
		return ""
	}
	switch effects := w.effects(); {
	case effects > 1:
		return fmt.Sprintf("it took effect %d times", effects)
	case kind == ok && effects == 0:
		return "an acknowledged write is missing"
	case kind != ok && kind != unknown && kind != partial && effects > 0:
		return "it took effect, and the error says that it did not"
	case tr.hitWrite && faults[f].arrives && !w.prepares && effects == 0:
		return "the write did not arrive, so the test proves nothing"
	}
	return ""
}

func TestEachFaultAgainstEachWrite(t *testing.T) {
	all := writes()
	for _, name := range sorted(all) {
		t.Run(name, func(t *testing.T) {
			onSite(t, func(s *site) {
				for _, f := range sorted(faults) {
					if !(&trial{from: firstWrite}).run(s, f, name, all[name](s)) {
						s.t.Errorf("%s sent no write", name)
					}
					// Each request in turn. On Slurm that takes too long for more than one fault.
					for from, hit := 0, !s.Real() || f == fake.ReplyCut; hit; from++ {
						hit = (&trial{from: from}).run(s, f, name, all[name](s))
						if hit && !s.Real() {
							(&trial{from: from, once: true}).run(s, f, name, all[name](s))
						}
					}
				}
				if !s.Real() {
					time.Sleep(time.Hour) // an allocation's request outlives its call, until Config.Timeout
				}
			})
		})
	}
}
