package client

import (
	"context"

	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// Reconfigure makes Slurm's daemons read their configuration again. It needs
// Slurm's Administrator level.
//
// Nodes keep their state, reason and comment, and lose an updated weight. Those
// that slurm.conf defines also lose updated features, GRES and CPU binding.
//
// Slurm serves it as a GET, but it is a write, and is never repeated once it may have arrived.
func Reconfigure(ctx context.Context, c Client) error {
	return act(ctx, c, "reconfigure", &types.V0044Cluster{}, "", func(ctx context.Context, c *restClient) error {
		return reply.Check(c.api.SlurmV0044GetReconfigure(ctx))
	})
}
