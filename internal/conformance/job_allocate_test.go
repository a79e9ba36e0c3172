package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestJobAllocate(t *testing.T) {
	l, ctx, name := newJobLab(t), t.Context(), Name("shell")
	whole := l.complete(jobDesc{Name: &name, MinimumCpus: new(int64(16))})
	l.awaitIdle()
	j := Must(l.jobs.Allocate(ctx, whole))(t)
	l.cancelLater(j.GetKey())
	Equal(t, fmt.Sprint(j.BaseState(), j.Name, j.Nodes, j.Cpus, j.BatchFlag), "RUNNING"+name+"n016 false")
	if l.Real() {
		Equal(t, l.Run("srun", "--jobid", string(j.GetKey()), "-n1", "echo", "inside"), "inside")
	}

	Is(t, Err(l.jobs.Allocate(ctx, whole)), client.ErrConflict)
	Is(t, Err(l.jobs.Allocate(ctx, l.complete(jobDesc{Name: &name, Partition: new("cloud")}))), client.ErrConflict)
	Is(t, Err(l.jobs.Allocate(ctx, l.complete(jobDesc{Immediate: new(false)}))), client.ErrUnsupported)
	Is(t, Err(l.jobs.Allocate(ctx, l.complete(jobDesc{UserId: new("alice"), GroupId: new("alice")}))), client.ErrInvalid)
	Equal(t, l.selected(client.MatchingFields{"name": name, "state": "PENDING"}), nil)
}

func TestJobAllocateOverThePartitionsTimeLimit(t *testing.T) {
	l, name := newJobLab(t), Name("short")
	if l.Real() {
		l.Run("scontrol", "create", "PartitionName="+name, "Nodes=n0", "MaxTime=10")
		t.Cleanup(func() { l.Run("scontrol", "delete", "PartitionName="+name) })
	} else {
		short := partitionNamed(name)
		short.Nodes.Configured, short.Maximums.Time = "n0", api.Uint32(10)
		OK(t, l.Fake.Add(short))
	}
	l.awaitIdle()
	_, err := l.jobs.Allocate(t.Context(), l.complete(jobDesc{Name: &name, Partition: &name, TimeLimit: api.Uint32(60)}))
	Is(t, err, client.ErrConflict)
	Equal(t, l.states(l.selected(client.MatchingFields{"name": name})...), []string{"CANCELLED"})
}

func TestJobAllocateCutShort(t *testing.T) {
	for _, c := range []struct {
		cancel, lose bool
		want         string
	}{{cancel: true, want: "CANCELLED"}, {cancel: true, lose: true, want: "CANCELLED"}, {lose: true, want: "RUNNING"}} {
		l, name := newJobLab(t), Name("cut")
		l.awaitIdle()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		tapped := l.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			if r.Method == http.MethodPost && c.cancel {
				cancel() // while the request is on its way
			}
			resp, err := cluster.RoundTrip(r)
			if r.Method == http.MethodPost && c.lose && err == nil {
				return nil, errors.Join(io.ErrUnexpectedEOF, resp.Body.Close())
			}
			return resp, err
		})
		j, err := client.Jobs(tapped).Allocate(ctx, l.complete(jobDesc{Name: &name}))
		made := l.selected(client.MatchingFields{"name": name})
		Equal(t, l.states(made...), []string{c.want})
		l.cancelLater(made[0])
		if c.cancel {
			Is(t, err, context.Canceled)
			Equal(t, errors.Is(err, client.ErrOutcomeUnknown), false)
		} else {
			Equal(t, Must(j, err)(t).GetKey(), made[0])
		}
	}
}
