package conformance

import (
	"context"
	"fmt"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/internal/accounting"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// BenchmarkApplyPlan plans an unchanged site of 5,000 associations. It takes
// turns with the six lists that a plan needs, and reports the ratio as plan/lists.
func BenchmarkApplyPlan(b *testing.B) {
	e, ctx := New(b), b.Context()
	largeSite(b, e)
	desired := Must(apply.Export(ctx, e.Client))(b)
	var lists, plans time.Duration
	for b.Loop() {
		start := time.Now()
		for _, list := range []types.ObjectList{
			&types.V0044QosList{}, &types.V0044TresList{}, &types.V0044AccountList{}, &types.V0044UserList{}, &types.V0044AssociationList{},
		} {
			OK(b, e.Client.List(ctx, list))
		}
		inForce := Must(client.Associations(e.Client).List(ctx, client.Inherited))(b)
		listed := time.Now()
		plan := Must(apply.NewPlan(ctx, e.Client, desired))(b)
		lists, plans = lists+listed.Sub(start), plans+time.Since(listed)
		if !plan.Empty() || len(inForce.Items) < 5000 {
			b.Fatalf("%d associations give the plan:\n%s", len(inForce.Items), plan)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(plans.Seconds()*1000/float64(b.N), "ms/plan")
	b.ReportMetric(float64(plans)/float64(lists), "plan/lists")
}

// largeSite adds 100 accounts with 49 users each, in a cluster of their own. Every association has limits.
func largeSite(b *testing.B, e *Env) {
	cluster, ctx := Name("m"), b.Context()
	limits := api.V0044Assoc{SharesRaw: new(int64(10)), Qos: []string{"normal"}}
	limits.Max.Jobs.Active, limits.Max.Tres.Per.Job = api.Uint32(50), api.MustParseTres("cpu=64,mem=512G,gres/gpu=4")
	OK(b, e.Client.Create(ctx, clusterNamed(cluster), nil))
	b.Cleanup(func() {
		mine := []string{cluster + "*"}
		OK(b, e.Client.Delete(context.Background(), clusterNamed(cluster), client.Cascade))
		OK(b, Must(apply.NewPlan(context.Background(), e.Client, nil, apply.Prune{Accounts: mine, Users: mine}))(b).Execute(context.Background()))
	})
	for i := range 100 {
		cond := api.V0044UsersAddCond{Clusters: []string{cluster}, Accounts: []string{fmt.Sprint(cluster, "a", i)}, Association: accounting.RecSet(&limits)}
		for j := range 49 {
			cond.Users = append(cond.Users, fmt.Sprint(cluster, "u", (i*49+j)%1000))
		}
		Must(e.Client.API().SlurmdbV0044PostAccountsAssociationWithResponse(ctx, api.V0044OpenapiAccountsAddCondResp{
			AssociationCondition: api.V0044AccountsAddCond{Clusters: cond.Clusters, Accounts: cond.Accounts, Association: cond.Association},
		}))(b)
		Must(e.Client.API().SlurmdbV0044PostUsersAssociationWithResponse(ctx, nil, api.V0044OpenapiUsersAddCondResp{
			AssociationCondition: cond, User: api.V0044UserShort{Adminlevel: []api.V0044UserShortAdminlevel{api.V0044UserShortAdminlevelNotSet}},
		}))(b)
	}
}
