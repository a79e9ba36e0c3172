package conformance

import (
	"context"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// busyNode starts a job of 2 CPUs, 200 MiB and 3 licences on n0, and has n0 back in service when the test ends.
func busyNode(t *testing.T) (*jobLab, client.NodeInterface, types.ObjectKey) {
	l := newJobLab(t)
	nodes := client.Nodes(l.Client)
	Eventually(t, "n0 being free", func() bool { return !Must(nodes.Get(t.Context(), "n0"))(t).IsBusy() })
	t.Cleanup(func() {
		Eventually(t, "n0 returning", func() bool {
			n := Must(nodes.Get(context.Background(), "n0"))(t)
			if n.HasState("DOWN", "DRAIN") {
				// A conflict means that the node has just returned by itself.
				_, _ = nodes.Update(context.Background(), "n0", nodeUpdate{State: nodeVerb{"RESUME"}})
			}
			return n.IsUsable()
		})
	})
	key := l.submit(jobDesc{CpusPerTask: new(int64(2)), MemoryPerNode: api.Uint64(200), Licenses: new("matlab:3")})
	l.start(key)
	return l, nodes, key
}

func TestNodeDrainsWhenItsJobEnds(t *testing.T) {
	l, nodes, job := busyNode(t)
	ctx := t.Context()
	Equal(t, Must(client.Licenses(l.Client).Get(ctx, "matlab"))(t).Free, 7)
	Is(t, Err(nodes.Update(ctx, "n0", nodeUpdate{State: nodeVerb{"IDLE"}})), client.ErrConflict)

	n := Must(nodes.Drain(ctx, "n0", "busy"))(t)
	Equal(t, []any{n.BaseState(), n.IsDraining(), n.AllocIdleCpus, n.TresUsed}, []any{api.V0044NodeStateMIXED, true, int64(14), "cpu=2,mem=200M"})
	brief, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	Is(t, Err(nodes.WaitDrained(brief, "n0")), context.DeadlineExceeded)

	OK(t, l.jobs.Delete(ctx, job))
	n = Must(nodes.WaitDrained(ctx, "n0"))(t)
	Equal(t, []any{n.BaseState(), n.AllocCpus, n.AllocMemory}, []any{api.V0044NodeStateIDLE, int64(0), int64(0)})
}

func TestNodeThatGoesDownRequeuesItsJob(t *testing.T) {
	l, nodes, job := busyNode(t)
	Equal(t, Must(nodes.Update(t.Context(), "n0", nodeUpdate{State: nodeVerb{"DOWN"}, Reason: new("broken")}))(t).AllocCpus, 0)
	Equal(t, l.states(job), []string{"PENDING"})
}
