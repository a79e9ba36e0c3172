//go:build slurm

package conformance

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestCacheOutlastsARestart(t *testing.T) {
	for _, seed := range seeds(t, 1) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			e := Slurm(t)
			ch := newChurn(t, e, e.Client, cache.Options{PollInterval: 200 * time.Millisecond, ResyncInterval: 3 * time.Second})
			var workers sync.WaitGroup
			for worker := range uint64(3) {
				workers.Go(func() { ch.work(rand.New(rand.NewPCG(seed, worker)), 40, 300*time.Millisecond) })
			}
			defer workers.Wait()
			Eventually(t, "the first writes", func() bool { return ch.checked.Load() >= 10 })
			e.Lab("stop", "slurmctld")
			time.Sleep(2 * time.Second)
			e.Lab("start", "slurmctld")
			workers.Wait()

			var diff string
			defer logIfAny(t, &diff)
			Eventually(t, "the cache and its events agreeing with the server", func() bool {
				diff = ch.difference()
				return diff == ""
			})
		})
	}
}
