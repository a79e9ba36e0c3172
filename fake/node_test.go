package fake_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/hostlist"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func nodeOf(name string, partitions ...string) *types.V0044Node {
	return &types.V0044Node{V0044Node: api.V0044Node{Name: name, Partitions: partitions}}
}

func TestNodesAndPartitionsMakeEachOther(t *testing.T) {
	e, ctx := Fake(t), t.Context()
	members := func(name types.ObjectKey) string {
		return Must(client.Partitions(e.Client).Get(ctx, name))(t).Nodes.Configured
	}
	OK(t, e.Fake.Add(nodeOf("g10", "gpu"), nodeOf("g9", "gpu", "main")))
	Equal(t, []string{members("gpu"), members("main")}, []string{"g[9-10]", "g9,n0"})

	p := &types.V0044Partition{}
	p.Name, p.Nodes.Configured = "gpu", "g[10-11]"
	OK(t, e.Fake.Add(p, nodeOf("g11"), nodeOf("n0", "gpu")))
	Equal(t, []string{members("gpu"), members("main")}, []string{"g[10-11],n0", "g9"})
	n := Must(client.Nodes(e.Client).Get(ctx, "g11"))(t)
	Equal(t, []any{n.Partitions, n.IsUsable(), n.Cpus}, []any{[]string{"gpu"}, true, int64(16)})

	Equal(t, e.Fake.Add(nodeOf("g[1-2]")) != nil, true)
	Equal(t, Must(client.Nodes(Fake(t).Client).Get(ctx, "n0"))(t).Partitions, []string{"main"})
}

func TestNodeResumesAfterItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nodes := client.Nodes(Fake(t).Client)
		Must(nodes.Update(t.Context(), "n0", api.V0044UpdateNodeMsg{
			State: []api.V0044UpdateNodeMsgState{"DOWN"}, Reason: new("reboot"), ResumeAfter: api.Seconds(time.Hour),
		}))(t)
		for _, usable := range []bool{false, true} {
			time.Sleep(31 * time.Minute)
			Equal(t, Must(nodes.Get(t.Context(), "n0"))(t).IsUsable(), usable)
		}
	})
}

func TestNodesHonourUpdateTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := Fake(t).Client
		time.Sleep(time.Second)
		params := &api.SlurmV0044GetNodesParams{UpdateTime: new(fmt.Sprint(time.Now().Unix()))}
		Equal(t, Must(c.API().SlurmV0044GetNodesWithResponse(t.Context(), params))(t).StatusCode(), 304)
		Must(client.Nodes(c).Drain(t.Context(), "n0", "why"))(t)
		Equal(t, Must(c.API().SlurmV0044GetNodesWithResponse(t.Context(), params))(t).StatusCode(), 200)
	})
}

func TestSeededLicensesSharesAndStatistics(t *testing.T) {
	license, share, stats := &types.V0044License{}, &types.V0044Share{}, &types.V0044Statistics{}
	license.LicenseName, license.Total, license.Used, license.Nodes = "power", 5, 2, "n0"
	share.Id, share.Name, share.Usage = 2, "root", 3600
	stats.BfCycleLast = 7
	c, ctx := fake.NewClientBuilder().WithObjects(license, share, stats).Build(), t.Context()
	Equal(t, Must(client.Licenses(c).Get(ctx, "power(n0)"))(t).Free, 3)
	Equal(t, Must(client.Shares(c).Get(ctx, "2"))(t).Usage, 3600)
	Equal(t, Must(client.Statistics(c).Get(ctx, types.StatisticsKey))(t).BfCycleLast, 7)
}

// The cost for each node should be about the same at both sizes.
func BenchmarkNodes(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		names := Must(hostlist.Expand(fmt.Sprintf("g[1-%d]", size)))(b)
		build := func() client.NodeInterface {
			cluster := fake.NewCluster()
			for _, name := range names {
				OK(b, cluster.Add(nodeOf(name, "gpu")))
			}
			return client.Nodes(cluster.Client())
		}
		nodes := build()
		for name, run := range map[string]func(){
			"add":  func() { build() },
			"list": func() { Must(nodes.List(b.Context()))(b) },
			"drain each": func() {
				for _, name := range names {
					Must(nodes.Drain(b.Context(), types.ObjectKey(name), "why"))(b)
				}
			},
		} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/node")
			})
		}
	}
}
