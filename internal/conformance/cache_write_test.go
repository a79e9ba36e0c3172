package conformance

import (
	"context"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// The caches here never poll, so whatever they show they learnt from the write.

func TestCacheSeesCallsBeyondTheVerbs(t *testing.T) {
	e, ctx := New(t), t.Context()
	cached := startCache(t, e.Client, cache.Options{PollInterval: time.Hour})
	nodes := client.Nodes(cached)
	weight := func() int64 { return Must(nodes.Get(ctx, "c0002"))(t).Weight }
	was := weight()
	t.Cleanup(func() { OK(t, client.Reconfigure(context.Background(), e.Client)) })

	Must(nodes.UpdateMany(ctx, []string{"c0001", "c0002"}, api.V0044UpdateNodeMsg{Weight: api.Uint32(was + 7)}))(t)
	Equal(t, Must(nodes.List(ctx, client.MatchingFields{"name": "c0001"}))(t).Items[0].Weight, was+7)
	Equal(t, weight(), was+7)
	OK(t, client.Reconfigure(ctx, cached))
	Equal(t, weight(), was)
}

func TestCacheSeesWhatAWriteDoesToOtherKinds(t *testing.T) {
	e, ctx := New(t), t.Context()
	cached := startCache(t, e.Client, cache.Options{PollInterval: time.Hour})
	associations := func() int { return len(Must(client.Associations(cached).List(ctx))(t).Items) }
	was, name := associations(), Name("cached")
	account := Must(client.Accounts(cached).Create(ctx, api.V0044Account{Name: &name}))(t)
	e.DeleteLater(account)
	Must(client.Associations(cached).Create(ctx, api.V0044Assoc{Account: &name, Cluster: new("lab")}))(t)
	Equal(t, associations(), was+1)

	OK(t, cached.Delete(ctx, account, client.Cascade))
	Is(t, Err(client.Associations(cached).Get(ctx, types.AssociationKey("lab", name, "", ""))), client.ErrNotFound)
	Equal(t, associations(), was)
}
