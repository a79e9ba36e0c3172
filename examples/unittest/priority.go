// Package unittest shows how to test your own code with the fake. This file
// stands for that code, and priority_test.go for its tests.
package unittest

import (
	"context"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
)

// Promote moves a user's pending jobs to a QoS, and returns how many it moved.
func Promote(ctx context.Context, c client.Client, user, qos string) (moved int, err error) {
	jobs := client.Jobs(c)
	for job, err := range jobs.All(ctx, client.MatchingFields{"user": user, "state": "PENDING"}) {
		if err != nil {
			return moved, err
		}
		if _, err := jobs.Update(ctx, job.GetKey(), api.V0044JobDescMsg{Qos: &qos}); err != nil {
			return moved, err
		}
		moved++
	}
	return moved, nil
}
