//go:build slurm

package conformance

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func init() { generators["qos"] = randomQosCalls }

func randomQosCalls(t *testing.T, r *rand.Rand, envs []*Env) func() call {
	names := []string{Name("a"), Name("b"), Name("C"), Name("7")}
	for _, e := range envs {
		for _, name := range names {
			e.DeleteLater(qosNamed(name))
		}
		untangleLater(t, e, names...)
	}
	return func() call {
		name := pick(r, append(names, names[0], names[1], strings.ToUpper(names[0]), "007")...)
		key := types.ObjectKey(name)
		q := randomQos(r, pick(r, names...), "normal")
		if r.IntN(15) == 0 {
			q.Limits.Max.Tres.Total = api.MustParseTres("license/unknown=1")
		}
		switch r.IntN(10) {
		case 0, 1:
			q.Name = &name
			return call{"create " + asJSON(q), func(ctx context.Context, e *Env) (any, error) {
				return withoutQosID(client.Qos(e.Client).Create(ctx, q))
			}}
		case 2:
			return call{"get " + name, func(ctx context.Context, e *Env) (any, error) {
				return withoutQosID(client.Qos(e.Client).Get(ctx, key))
			}}
		case 3:
			return call{"delete " + name, func(ctx context.Context, e *Env) (any, error) {
				return nil, client.Qos(e.Client).Delete(ctx, key)
			}}
		case 4:
			return call{"list", func(ctx context.Context, e *Env) (any, error) {
				byKey := map[types.ObjectKey]*types.V0044Qos{}
				for q, err := range client.Qos(e.Client).All(ctx) {
					if err != nil {
						return nil, err
					}
					byKey[q.GetKey()], _ = withoutQosID(q, nil)
				}
				return byKey, nil
			}}
		}
		return call{"update " + name + " " + asJSON(q), func(ctx context.Context, e *Env) (any, error) {
			return withoutQosID(client.Qos(e.Client).Update(ctx, key, q))
		}}
	}
}

func withoutQosID(q *types.V0044Qos, err error) (*types.V0044Qos, error) {
	if q != nil {
		q.Id = nil
	}
	return q, err
}
