package conformance

import (
	"context"
	"strings"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

type (
	partReq   = types.PartitionRequest
	partState = []api.V0044PartitionInfoPartitionState
)

func partitionNamed(name string) *types.V0044Partition {
	return &types.V0044Partition{V0044PartitionInfo: api.V0044PartitionInfo{Name: name}}
}

// createPartition creates req, under a fresh name if it has none, and deletes it when the test ends.
func createPartition(t *testing.T, e *Env, req partReq) *types.V0044Partition {
	t.Helper()
	if req.Name == nil {
		req.Name = new(Name("part"))
	}
	e.DeleteLater(partitionNamed(*req.Name))
	p, err := client.Partitions(e.Client).Create(t.Context(), req)
	e.Needs(t, V45, err)
	return Must(p, err)(t)
}

func partitionShows(t *testing.T, e *Env, name string, pairs ...string) {
	t.Helper()
	if !e.Real() {
		return
	}
	shown := e.Run("scontrol", "-ao", "show", "partition", name) + " "
	for _, pair := range pairs {
		if !strings.Contains(shown, " "+pair+" ") {
			t.Fatalf("scontrol lacks %q: %s", pair, shown)
		}
	}
}

func TestPartitionLife(t *testing.T) {
	e, ctx := New(t), t.Context()
	parts := client.Partitions(e.Client)
	Is(t, Err(parts.Update(ctx, "absent", partReq{State: partState{"DOWN"}})), client.ErrNotFound)
	Is(t, parts.Delete(ctx, "absent"), client.ErrNotFound)
	if !e.Has(V45) {
		e.Lacks(V45, Err(parts.Update(ctx, "cloud", partReq{State: partState{"UP"}})))
		e.Lacks(V45, parts.Delete(ctx, "cloud"))
		e.Lacks(V45, parts.Delete(ctx, "cloud", client.Cascade))
	}

	p := createPartition(t, e, partReq{
		Nodes: new("n0,c0002,c0001"), State: partState{"DRAIN"}, MaxTime: api.Minutes(2 * time.Hour), DefMemPerCPU: api.Uint64(200),
		AllowAccounts: new("root"), AllowGroups: new("all"), Qos: new("normal"), PriorityTier: new(int64(5)), Hidden: new(true), RootOnly: new(true),
	})
	key := p.GetKey()
	Equal(t, []any{p.Kind, p.Nodes.Configured, p.Cpus.Total, p.IsUp()}, []any{"Partition", "c[0001-0002],n0", int64(144), false})
	partitionShows(t, e, p.Name, "MaxTime=02:00:00", "DefMemPerCPU=200", "AllowAccounts=root", "QoS=normal", "PriorityTier=5", "Hidden=YES", "RootOnly=YES", "State=DRAIN")
	Equal(t, nodeNames(t, e.Client, client.MatchingFields{"partition": p.Name}), []string{"c0001", "c0002", "n0"}, sortedNames)
	Is(t, Err(parts.Create(ctx, p.Request())), client.ErrAlreadyExists)
	Equal(t, Must(parts.Update(ctx, key, p.Request()))(t), p)

	// Get, change, update. The memory that is unchanged gives way.
	req := p.Request()
	req.DefMemPerNode, req.Nodes = api.Uint64(500), new("ALL")
	p = Must(parts.Update(ctx, key, req))(t)
	Equal(t, []any{p.Defaults.PartitionMemoryPerNode, p.Defaults.PartitionMemoryPerCpu.Set, p.Nodes.Total}, []any{api.Uint64(500), false, int64(9)})
	Equal(t, Must(parts.Update(ctx, key, partReq{DefMemPerCPU: api.UnlimitedUint64()}))(t), p)
	Equal(t, Must(parts.Update(ctx, key, p.Request()))(t).NodeSets, "ALL")

	Must(parts.Update(ctx, key, partReq{
		Nodes: new(""), MaxTime: api.Unlimited(), DefMemPerNode: api.Uint64(0), AllowAccounts: new(""), Qos: new(""), PriorityTier: new(int64(0)), Hidden: new(false),
	}))(t)
	partitionShows(t, e, p.Name, "TotalNodes=0", "MaxTime=UNLIMITED", "DefMemPerNode=UNLIMITED", "AllowAccounts=ALL", "QoS=N/A", "PriorityTier=0", "Hidden=NO", "RootOnly=YES", "State=DRAIN")

	alice := client.Partitions(e.As("alice"))
	Is(t, Err(alice.Create(ctx, partReq{Name: new(Name("part"))})), client.ErrForbidden)
	Is(t, Err(alice.Update(ctx, key, partReq{State: partState{"UP"}})), client.ErrForbidden)
	Is(t, alice.Delete(ctx, key), client.ErrForbidden)
	other := createPartition(t, e, partReq{Name: new(strings.ToUpper(p.Name))})
	OK(t, parts.Delete(ctx, key))
	Is(t, Err(parts.Get(ctx, key)), client.ErrNotFound)
	Equal(t, Must(parts.Get(ctx, other.GetKey()))(t), other)
}

func TestPartitionRefusals(t *testing.T) {
	e, ctx := New(t), t.Context()
	parts, p := client.Partitions(e.Client), createPartition(t, e, partReq{Nodes: new("c0001")})
	for _, name := range []string{"", "default", "007", "t", "a,b", "a b", ".."} {
		Is(t, Err(parts.Create(ctx, partReq{Name: &name})), client.ErrInvalid)
	}
	for field, req := range map[string]partReq{
		"nodes.configured":                  {Nodes: new("n0,+c0002")},
		"accounts.allowed":                  {AllowAccounts: new("-root")},
		"partition.state":                   {State: partState{"UNKNOWN"}},
		"priority.tier":                     {PriorityTier: new(int64(70000))},
		"minimums.nodes":                    {MinNodes: new(int64(-1))},
		"maximums.time":                     {MaxTime: api.V0044Uint32NoValStruct{Number: 5}},
		"maximums.partition_memory_per_cpu": {MaxMemPerCPU: api.Uint64(1), MaxMemPerNode: api.Uint64(2)},
	} {
		req.GraceTime = new(int64(9))
		Equal(t, refusedFields(t, Err(parts.Update(ctx, p.GetKey(), req)), client.ErrInvalid), []string{field})
	}
	Is(t, Err(parts.Update(ctx, p.GetKey(), partReq{Name: new("other")})), client.ErrInvalid)
	Is(t, Err(parts.Update(ctx, p.GetKey(), partReq{Nodes: new("n0,zz")})), client.ErrInvalid)
	Is(t, Err(parts.Create(ctx, partReq{Name: new("faulty"), Qos: new("zz")})), client.ErrInvalid)
	Is(t, Err(parts.Get(ctx, "faulty")), client.ErrNotFound)
	Equal(t, Must(parts.Get(ctx, p.GetKey()))(t), p)

	got, err := parts.Update(ctx, p.GetKey(), partReq{Qos: new("zz"), GraceTime: new(int64(9))})
	Equal(t, refusedFields(t, err, client.ErrPartial), []string{"qos.assigned"})
	Equal(t, got.GraceTime, 9)
	Equal(t, refusedFields(t, Err(parts.Update(ctx, p.GetKey(), partReq{Nodes: new("zz"), LLN: new(true)})), client.ErrPartial), []string{"nodes.configured"})
	partitionShows(t, e, p.Name, "LLN=YES", "Nodes=c0001")

	// Slurm would delete 7.
	createPartition(t, e, partReq{Name: new("7")})
	newPartition(t, e, "007", "c0001")
	Equal(t, Must(parts.Update(ctx, "007", partReq{State: partState{"DOWN"}}))(t).Name, "007")
	Is(t, parts.Delete(ctx, "007"), client.ErrInvalid)
	Equal(t, Must(parts.Get(ctx, "7"))(t).IsUp(), true)
}

func TestPartitionInUse(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	parts, p := client.Partitions(l.Client), createPartition(t, l.Env, partReq{Nodes: new("c0001")})
	job := l.submit(jobDesc{Partition: &p.Name, Hold: new(true)})
	Is(t, parts.Delete(ctx, p.GetKey(), client.Cascade), client.ErrConflict)
	OK(t, l.jobs.Delete(ctx, job))
	r := newReservation(t, l.Env, func(r *resvReq) { r.Partition = &p.Name })
	Is(t, parts.Delete(ctx, p.GetKey(), client.Cascade), client.ErrConflict)
	OK(t, l.Client.Delete(ctx, r))

	other := createPartition(t, l.Env, partReq{Alternate: &p.Name})
	Is(t, parts.Delete(ctx, p.GetKey()), client.ErrConflict)
	Must(parts.Update(ctx, other.GetKey(), partReq{Alternate: new("none")}))(t)

	t.Cleanup(func() { Must(parts.Update(context.Background(), "main", partReq{Default: new(true)}))(t) })
	Must(parts.Update(ctx, p.GetKey(), partReq{Default: new(true)}))(t)
	job = l.held()
	Equal(t, l.get(job).Partition, p.Name)
	OK(t, l.jobs.Delete(ctx, job))
	Is(t, parts.Delete(ctx, p.GetKey()), client.ErrConflict)
	OK(t, parts.Delete(ctx, p.GetKey(), client.Cascade))
	Is(t, Err(l.jobs.Create(ctx, l.request("true", jobDesc{}))), client.ErrInvalid)
	Is(t, Err(l.jobs.Requeue(ctx, job)), client.ErrConflict)
}
