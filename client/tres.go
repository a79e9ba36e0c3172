package client

import (
	"context"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// TresInterface reads the resources that accounting tracks. Slurm's
// configuration decides which they are, so they cannot be written.
type TresInterface interface {
	Reader[types.V0044Tres, types.V0044TresList]
}

// Tres returns the accessor for tracked resources.
func Tres(c Client) TresInterface { return typed[types.V0044Tres, types.V0044TresList, none, none]{c} }

var tresKind = &resource[types.V0044Tres, *types.V0044Tres, none, none]{
	get: func(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044Tres, error) {
		all, _, err := listTres(ctx, c, ListOptions{})
		return find(all, err, func(t *types.V0044Tres) bool { return strings.EqualFold(t.Key(), string(key)) })
	},
	list: listTres,
}

func listTres(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Tres, types.ListMeta, error) {
	r, err := reply.Decode[struct {
		reply.Envelope
		Tres []types.V0044Tres `json:"TRES"`
	}](c.api.SlurmdbV0044GetTres(ctx))
	// slurmdbd keeps this row only to start the ids of configured TRES after it.
	placeholder := func(t types.V0044Tres) bool { return t.Key() == "dynamic_offset" }
	return slices.DeleteFunc(r.Tres, placeholder), types.ListMeta{}, err
}

// checkTracked refuses TRES that slurmdbd does not track. It asks only if req names any.
func checkTracked[R any](ctx context.Context, c *restClient, req *R) error {
	if !accounting.NamesTres(req) {
		return nil
	}
	tracked, _, err := listTres(ctx, c, ListOptions{})
	if err = present(tracked, err); err != nil {
		return err
	}
	return first(accounting.ResolveTres(req, tracked))
}

// first returns the first of several problems, or nil.
func first(problems []error) error {
	if len(problems) == 0 {
		return nil
	}
	return problems[0]
}
