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

// Each request for a dead slurmctld holds one of slurmrestd's workers for 10 seconds.
func TestCallsToADeadControllerDoNotStarveAccounting(t *testing.T) {
	onSite(t, func(s *site) {
		for _, wait := range []time.Duration{time.Minute, 500 * time.Millisecond} {
			s.t.Log("callers that wait for", wait)
			Must(client.Nodes(s.Client).List(s.t.Context()))(s.t)
			s.while(fake.Slurmctld, func() { flood(s, wait, listNodes, getQos) })
		}
	})
}

var listNodes, getQos = reads("")["Node.List"], reads("")["Qos.Get"]

// flood has 200 callers repeat a call that cannot succeed, while a bystander's must.
func flood(s *site, wait time.Duration, doomed, bystander call) {
	flood, stop := context.WithTimeout(s.t.Context(), 4*time.Second)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop()
	for range 200 {
		wg.Go(func() {
			for flood.Err() == nil {
				ctx, cancel := context.WithTimeout(flood, wait)
				err := doomed(ctx, s.Client)
				if cancel(); kindOf(err) != ended && kindOf(err) != unavailable {
					s.t.Errorf("got the error %v", err)
					return
				}
			}
		})
	}
	for ; flood.Err() == nil; time.Sleep(100 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Second)
		err := bystander(ctx, s.Client)
		cancel()
		OK(s.t, err)
	}
}
