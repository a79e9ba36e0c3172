//go:build slurm

package faultmatrix

import (
	"context"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// This is why a job that is not found is no proof, and why runOnce submits on hold.
func TestASubmitCanArriveAfterItsCallerHasGone(t *testing.T) {
	onSite(t, func(s *site) {
		name := Name("late")
		s.while(fake.Slurmctld, func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			Is(t, Err(client.Jobs(s.Client).Create(ctx, heldJob(name))), client.ErrOutcomeUnknown)
		})
		Eventually(t, "the job appearing", func() bool { return Must(findJob(t.Context(), s.Client, name))(t) != nil })
	})
}
