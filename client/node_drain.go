package client

import (
	"context"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func (t nodes) Drain(ctx context.Context, key types.ObjectKey, reason string, opts ...UpdateOption) (*types.V0044Node, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, slurmerr.Label(slurmerr.Invalid("reason", "is empty; say why the node is drained"), "drain", "Node", key)
	}
	// Slurm keeps the timer of an earlier drain, which would return the node in the middle of this one.
	req := api.V0044UpdateNodeMsg{State: []api.V0044UpdateNodeMsgState{"DRAIN"}, Reason: &reason, ResumeAfter: api.Unlimited()}
	return t.Update(ctx, key, req, opts...)
}

func (t nodes) Undrain(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Node, error) {
	// Not RESUME, which fails on a healthy node and revives one that is DOWN.
	return t.Update(ctx, key, api.V0044UpdateNodeMsg{State: []api.V0044UpdateNodeMsgState{"UNDRAIN"}}, opts...)
}

func (t nodes) WaitDrained(ctx context.Context, key types.ObjectKey) (*types.V0044Node, error) {
	n, err := poll(ctx, func() (*types.V0044Node, error) {
		n, err := t.Get(ctx, key)
		if err == nil && !n.IsDraining() {
			// A cache may be behind, and the caller is about to switch the node off.
			n, err = t.Get(ctx, key, SkipCache)
		}
		if err == nil && n.IsDraining() {
			return nil, errNotYet
		}
		return n, err
	})
	if err == nil && !n.IsDrained() {
		err = slurmerr.New(ErrConflict, "the node is %v, and not set to drain", n.State)
	}
	return result(n, slurmerr.Label(err, "wait for", "Node", key))
}
