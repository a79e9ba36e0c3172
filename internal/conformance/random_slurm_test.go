//go:build slurm

package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// A call is made once on each cluster. It returns what both must agree on:
// its result without ids and clock times.
type call struct {
	text string
	run  func(ctx context.Context, e *Env) (any, error)
}

// A generator prepares a sequence of one or more kinds, with clean-up, and returns the source of its calls.
type generator func(t *testing.T, r *rand.Rand, envs []*Env) (next func() call)

// generators is filled in by each kind's random_*_slurm_test.go.
var generators = map[string]generator{}

func TestRandomCallsAgree(t *testing.T) {
	for name, generate := range generators {
		for _, seed := range seeds(t, 3) {
			t.Run(fmt.Sprintf("%s/seed=%d", name, seed), func(t *testing.T) {
				onSlurm := Slurm(t)
				onFake := onSlurm.Twin()
				next := generate(t, rand.New(rand.NewPCG(seed, 0)), []*Env{onFake, onSlurm})
				var history []string
				outcomes := map[string]int{}
				for range 120 {
					c := next()
					got, gotErr := c.run(t.Context(), onFake)
					want, wantErr := c.run(t.Context(), onSlurm)
					history = append(history, fmt.Sprintf("%.600s => %s", c.text, Reason(wantErr)))
					outcomes[Reason(wantErr)]++
					if diff := cmp.Diff(want, got); diff != "" || Reason(gotErr) != Reason(wantErr) {
						t.Fatalf("%s\nSlurm: %v\nfake:  %v\n-Slurm +fake:\n%s", strings.Join(history, "\n"), wantErr, gotErr, diff)
					}
				}
				if outcomes["ok"] < 20 || len(outcomes) < 2 {
					t.Errorf("the sequence is too one-sided to show much: %v", outcomes)
				}
			})
		}
	}
}
