package client_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func nodeIn(states ...api.V0044NodeState) *types.V0044Node {
	return &types.V0044Node{V0044Node: api.V0044Node{Name: "n0", State: states}}
}

func TestWaitDrainedOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, start := Fake(t), time.Now()
		OK(t, e.Fake.Add(nodeIn("MIXED", "DRAIN")))
		time.AfterFunc(time.Minute, func() { e.Fake.Stop(fake.Slurmctld) })
		time.AfterFunc(2*time.Minute, func() { e.Fake.Start(fake.Slurmctld) })
		time.AfterFunc(time.Hour, func() { _ = e.Fake.Add(nodeIn("IDLE", "DRAIN")) })
		Equal(t, Must(client.Nodes(e.Client).WaitDrained(t.Context(), "n0"))(t).IsDrained(), true)
		Equal(t, time.Since(start).Truncate(10*time.Second), time.Hour)
	})
}

func TestWaitDrainedEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		nodes := client.Nodes(e.Client)
		OK(t, e.Fake.Add(nodeIn("MIXED", "DRAIN")))
		brief, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		Is(t, Err(nodes.WaitDrained(brief, "n0")), context.DeadlineExceeded)
		Is(t, Err(nodes.WaitDrained(t.Context(), "absent")), client.ErrNotFound)
		time.AfterFunc(time.Minute, func() { _, _ = nodes.Undrain(t.Context(), "n0") })
		Is(t, Err(nodes.WaitDrained(t.Context(), "n0")), client.ErrConflict)
	})
}

func TestWaitDrainedDoesNotTrustACache(t *testing.T) {
	stale := interceptor.Funcs{Get: func(ctx context.Context, c client.Client, key types.ObjectKey, obj types.Object, opts ...client.GetOption) error {
		if client.NewGetOptions(opts...).SkipCache {
			return c.Get(ctx, key, obj, opts...)
		}
		*obj.(*types.V0044Node) = *nodeIn("IDLE", "DRAIN")
		return nil
	}}
	c := fake.NewClientBuilder().WithObjects(nodeIn("MIXED")).WithInterceptorFuncs(stale).Build()
	Is(t, Err(client.Nodes(c).WaitDrained(t.Context(), "n0")), client.ErrConflict)
}

func ExampleNodes() {
	ctx, nodes := context.Background(), client.Nodes(fake.NewCluster().Client())
	req, _ := client.NodeConf("gpu1", map[string]string{"State": "CLOUD", "CPUs": "64", "Features": "h100,ib"})
	node, _ := nodes.Create(ctx, req)
	fmt.Println(node.Cpus, node.IsUsable())

	node, _ = nodes.Drain(ctx, "gpu1", "new disk")
	fmt.Println(node.Reason, node.IsDrained())
	// Output:
	// 64 true
	// new disk true
}
