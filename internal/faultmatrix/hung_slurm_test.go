//go:build slurm

package faultmatrix

import (
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// whileHung runs test while the lab's daemon accepts connections and does nothing.
func (s *site) whileHung(d fake.Daemon, test func()) {
	pid := s.Run("cat", "/lab/"+os.Getenv("SLURM_LAB_PORT")+"/pid/"+string(d)+".lab")
	s.Run("sh", "-c", "kill -STOP "+pid)
	defer s.Run("sh", "-c", "kill -CONT "+pid)
	test()
}

func TestAHungControllerTakesTheJobWhenItResumes(t *testing.T) {
	onSite(t, func(s *site) {
		name := Name("late")
		s.whileHung(fake.Slurmctld, func() {
			Is(t, Err(client.Jobs(s.Client).Create(t.Context(), heldJob(name))), client.ErrOutcomeUnknown)
		})
		Eventually(t, "the job appearing", func() bool { return len(s.jobsNamed(name)) > 0 })
		Equal(t, len(s.jobsNamed(name)), 1)
	})
}

func TestFewRequestsGoToHungAccounting(t *testing.T) {
	onSite(t, func(s *site) {
		var sent atomic.Int64
		c := s.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			sent.Add(1)
			return cluster.RoundTrip(r)
		})
		s.whileHung(fake.Slurmdbd, func() { s.flood(c, reads("")["Qos.Get"]) })
		// Two requests and a ping, and the pings that their callers cut short at once.
		if n := sent.Load(); n > 10 {
			t.Errorf("%d of 1200 calls were sent", n)
		}
		Must(client.Qos(s.Client).Get(t.Context(), "normal"))(t)
	})
}
