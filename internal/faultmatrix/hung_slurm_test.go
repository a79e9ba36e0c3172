//go:build slurm

package faultmatrix

import (
	"os"
	"testing"
	"time"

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

func TestCallsToHungAccountingDoNotStarveTheController(t *testing.T) {
	onSite(t, func(s *site) {
		s.whileHung(fake.Slurmdbd, func() { flood(s, 500*time.Millisecond, getQos, reads("")["License.List"]) })
		OK(t, getQos(t.Context(), s.Client))
	})
}
