//go:build slurm

package conformance

import (
	"context"
	"math/rand/v2"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/field"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func init() { generators["partition"] = randomPartitionCalls }

func randomPartitionCalls(t *testing.T, r *rand.Rand, envs []*Env) func() call {
	names := []string{Name("a"), Name("B")}
	for _, e := range envs {
		for _, name := range names {
			createPartition(t, e, partReq{Name: &name})
		}
	}
	return func() call {
		name, req := pick(r, names...), randomPartition(r, names)
		verb := pick(r, "create", "create", "update", "update", "update", "update", "update", "update", "delete")
		return call{verb + " " + name + " " + asJSON(req), func(ctx context.Context, e *Env) (any, error) {
			p, err := partitionNamed(name), error(nil)
			switch verb {
			case "create":
				err = e.Client.Create(ctx, p, req)
			case "update":
				err = e.Client.Update(ctx, p, req)
			default:
				err = e.Client.Delete(ctx, p)
			}
			stored, _ := client.Partitions(e.Client).Get(ctx, types.ObjectKey(name))
			if stored != nil {
				stored.Tres.Configured = "" // the fake does not weigh the billing
			}
			return []any{stored, fieldsOf(err)}, err
		}}
	}
}

func randomPartition(r *rand.Rand, names []string) (req partReq) {
	text := func(values ...string) *string { return sometimes(r, 8, new(pick(r, values...))) }
	req.Nodes, req.Alternate, req.AllocNodes = text("", "n0", "c0003,c[0001-0002]", "all", "n0,zz"), text("", "none", names[0]), text("", "ALL", "n0")
	req.AllowAccounts, req.DenyAccounts, req.AllowGroups = text("", "ALL", "root,zz"), text("", "Root"), text("", "alice")
	req.AllowQos, req.DenyQos, req.Qos = text("", "all", "normal"), text("", "normal"), text("", "NORMAL", "zz")
	req.TresBillingWeights = text("", "cpu=2,mem=0.25G", "zz=1")
	req.State = sometimes(r, 5, partState{pick[api.V0044PartitionInfoPartitionState](r, "UP", "DOWN", "DRAIN", "INACTIVE")})
	req.OverTimeLimit = sometimes(r, 8, pick(r, api.Uint16(0), api.Uint16(5), api.UnlimitedUint16()))
	req.Hidden = sometimes(r, 8, new(r.IntN(2) == 0))
	for _, n := range field.All[*int64](&req) {
		*n.Value = sometimes(r, 8, new(pick[int64](r, 0, 1, 7)))
	}
	for _, limit := range field.All[api.V0044Uint32NoValStruct](&req) {
		*limit.Value = sometimes(r, 8, pick(r, api.Uint32(0), api.Uint32(3), api.Uint32(60), api.Unlimited()))
	}
	for _, memory := range field.All[api.V0044Uint64NoValStruct](&req) {
		*memory.Value = sometimes(r, 5, pick(r, api.Uint64(0), api.Uint64(100), api.Uint64(2000), api.UnlimitedUint64()))
	}
	return req
}
