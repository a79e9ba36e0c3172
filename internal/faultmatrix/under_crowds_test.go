package faultmatrix

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestAThousandCallersAllSucceed(t *testing.T) {
	onSite(t, func(s *site) {
		name, ctx := Name("crowd"), s.t.Context()
		var wg sync.WaitGroup
		for i := range 1000 {
			wg.Go(func() {
				var err error
				switch i % 4 {
				case 0:
					_, err = client.Jobs(s.Client).Create(ctx, heldJob(name))
				case 1:
					_, err = client.Qos(s.Client).Get(ctx, "normal")
				case 2:
					_, err = client.Nodes(s.Client).Get(ctx, "n0")
				case 3:
					_, err = client.Partitions(s.Client).List(ctx)
				}
				if err != nil {
					s.t.Error(err)
				}
			})
		}
		wg.Wait()
		Equal(s.t, len(Must(client.Jobs(s.Client).DeleteMatching(ctx, client.MatchingFields{"name": name}))(s.t)), 250)
	})
}

// Each request for a dead slurmctld holds one of slurmrestd's workers for 10 seconds, even after its caller has gone.
func TestCallsToADeadControllerDoNotStarveAccounting(t *testing.T) {
	onSite(t, func(s *site) {
		s.while(fake.Slurmctld, func() {
			var wg sync.WaitGroup
			defer wg.Wait()
			wg.Go(func() { s.flood(s.Client, reads("")["Node.List"]) })
			for range 30 {
				time.Sleep(100 * time.Millisecond)
				ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Second)
				_, err := client.Qos(s.Client).Get(ctx, "normal")
				cancel()
				OK(s.t, err)
			}
		})
	})
}

// flood has 200 impatient callers repeat, for 3 seconds, a call that cannot succeed.
func (s *site) flood(c client.Client, doomed call) {
	var wg sync.WaitGroup
	defer wg.Wait()
	for range 200 {
		wg.Go(func() {
			for range 6 {
				deadline := time.Now().Add(500 * time.Millisecond)
				ctx, cancel := context.WithDeadline(s.t.Context(), deadline)
				err := doomed(ctx, c)
				cancel()
				s.overrun("a call", deadline, 0)
				if kind := kindOf(err); kind != ended && kind != unavailable {
					s.t.Errorf("got the error %v", err)
				}
			}
		})
	}
}
