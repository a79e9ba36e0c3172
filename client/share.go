package client

import (
	"context"
	"math"
	"net/http"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// ShareInterface reads fair shares and usage. They follow from the associations, and cannot be written.
type ShareInterface interface {
	Reader[types.V0044Share, types.V0044ShareList]
}

// Shares returns the accessor for shares.
func Shares(c Client) ShareInterface {
	return typed[types.V0044Share, types.V0044ShareList, none, none]{c}
}

var shareKind = listOnly(listShares)

// listShares sends no filter, since Slurm ignores them.
func listShares(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Share, types.ListMeta, error) {
	type sharesReply struct {
		reply.Envelope
		Shares struct {
			Shares []types.V0044Share `json:"shares"`
		} `json:"shares"`
	}
	r, err := reply.List(ctx, func(r *sharesReply) *[]types.V0044Share { return &r.Shares.Shares }, nil,
		func(ctx context.Context) (*http.Response, error) {
			return c.api.SlurmV0044GetShares(ctx, &api.SlurmV0044GetSharesParams{})
		})
	if slices.ContainsFunc(r.Warnings, func(w api.V0044OpenapiWarning) bool {
		return strings.Contains(w.Description, "accounting storage is disabled")
	}) {
		err = slurmerr.New(ErrUnsupported, "the cluster has no accounting") // Slurm answers with an empty list
	}
	for i := range r.Shares.Shares {
		// Slurm writes infinity as 2^64, and does not mark it.
		if level := &r.Shares.Shares[i].Fairshare.Level; level.Number >= math.MaxUint64 {
			*level = api.UnlimitedFloat64()
		}
	}
	return r.Shares.Shares, types.ListMeta{}, err
}
