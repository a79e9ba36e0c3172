package conformance

import (
	"strconv"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// newPartition makes a partition in any API version, and of any name. On real Slurm it is hidden too.
func newPartition(t *testing.T, e *Env, name, nodes string) {
	t.Helper()
	if e.Real() {
		e.Run("scontrol", "create", "PartitionName="+name, "Nodes="+nodes, "Hidden=YES")
		t.Cleanup(func() { e.Run("scontrol", "delete", "PartitionName="+name) })
		return
	}
	p := &types.V0044Partition{}
	p.Name, p.Nodes.Configured = name, nodes
	OK(t, e.Fake.Add(p))
}

func TestPartitions(t *testing.T) {
	e, ctx := New(t), t.Context()
	partitions := client.Partitions(e.As("alice"))
	cloud := Must(partitions.Get(ctx, "cloud"))(t)
	Equal(t, []any{cloud.IsUp(), cloud.Nodes.Configured, cloud.Tres.Configured}, []any{false, "c[0001-0008]", "cpu=512,mem=4000G,node=8,billing=512,gres/gpu=64"})
	Equal(t, len(Must(partitions.List(ctx, client.MatchingFields{"state": "up"}))(t).Items), 1)

	node := newNode(t, e, nodeName(), nil)
	newPartition(t, e, "007", node.Name)
	Equal(t, Must(partitions.Get(ctx, "007"))(t).Nodes.Configured, node.Name)
	Equal(t, nodeNames(t, e.As("alice"), client.MatchingFields{"partition": "007"}), []string{node.Name})
	Equal(t, Must(client.Nodes(e.As("alice")).Get(ctx, node.GetKey()))(t).Partitions, []string{"007"})
	for _, key := range []types.ObjectKey{"7", "MAIN", "absent"} {
		Is(t, Err(partitions.Get(ctx, key)), client.ErrNotFound)
	}
	Is(t, Err(client.Partitions(e.BadToken()).Get(ctx, "main")), client.ErrUnauthorized)
}

// Slurm's own update_time misses a node that leaves a partition.
func TestPartitionsAndNodesAreNeverWronglyUnchanged(t *testing.T) {
	e, ctx, name := New(t), t.Context(), Name("part")
	node := newNode(t, e, nodeName(), nil)
	newPartition(t, e, name, "n0,"+node.Name)
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(1050 * time.Millisecond)))
	since := time.Now()
	OK(t, client.Nodes(e.Client).Delete(ctx, node.GetKey()))

	params := &api.SlurmV0044GetPartitionsParams{UpdateTime: new(strconv.FormatInt(since.Unix(), 10))}
	Equal(t, Must(e.Client.API().SlurmV0044GetPartitionsWithResponse(ctx, params))(t).StatusCode(), 304)
	list := Must(client.Partitions(e.Client).List(ctx, client.IfChangedSince(since), client.MatchingFields{"name": name}))(t)
	Equal(t, list.Items[0].Nodes.Configured, "n0")
	Equal(t, nodeNames(t, e.Client, client.IfChangedSince(since.Add(time.Hour)), client.MatchingFields{"partition": name}), []string{"n0"})
}
