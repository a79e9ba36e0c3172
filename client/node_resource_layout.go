package client

import (
	"context"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// NodeResourceLayoutInterface reads what running jobs hold on their nodes.
type NodeResourceLayoutInterface interface {
	// Get takes any key of [JobInterface]. It is [ErrConflict] for a job that is
	// not running, and [ErrForbidden] for another user's.
	Get(ctx context.Context, key types.ObjectKey, opts ...GetOption) (*types.V0044NodeResourceLayout, error)
}

// NodeResourceLayouts returns the accessor for the layouts of jobs.
func NodeResourceLayouts(c Client) NodeResourceLayoutInterface {
	return typed[types.V0044NodeResourceLayout, types.V0044NodeResourceLayoutList, none, none]{c}
}

var nodeResourceLayoutKind = &resource[types.V0044NodeResourceLayout, *types.V0044NodeResourceLayout, none, none]{
	get: func(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044NodeResourceLayout, error) {
		k, err := parseJobKey(key)
		if err != nil {
			return nil, err
		}
		if k.Form != job.Plain { // the endpoint reads only the id
			j, err := getJob(ctx, c, key)
			if err != nil {
				return nil, err
			}
			k.ID = j.JobId
		}
		r, err := reply.Decode[struct {
			reply.Envelope
			Nodes api.V0044NodeResourceLayoutList `json:"nodes"`
		}](c.api.SlurmV0044GetResources(ctx, job.Text(k.ID)))
		return &types.V0044NodeResourceLayout{JobId: k.ID, Nodes: r.Nodes}, present(r.Nodes, err)
	},
}
