package main

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/demo"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestDrainsAndReturns(t *testing.T) {
	e := New(t)
	Equal(t, e.Demo((&maintenance{node: "c0003", reason: "test"}).run), `c0003 takes no new jobs; 0 CPUs are still in use
c0003 is drained; the work can start
c0003 is back in service
`)
	Equal(t, Must(client.Nodes(e.Client).Get(t.Context(), "c0003"))(t).IsUsable(), true)
}

func TestRealSlurmNeedsANamedNode(t *testing.T) {
	err := new(maintenance).run(t.Context(), &demo.Site{Client: Fake(t).Client, Out: io.Discard})
	Equal(t, Reason(err), "on real Slurm, say which node to drain with -node")
}

func TestReturnsTheNodeWhenInterrupted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := Fake(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := (&maintenance{reason: "test", length: time.Hour}).run(ctx, &demo.Site{Client: e.Client, Fake: e.Fake, Out: io.Discard})
		Equal(t, errors.Is(err, context.DeadlineExceeded), true)
		Equal(t, Must(client.Nodes(e.Client).Get(t.Context(), "n0"))(t).IsUsable(), true)
	})
}

func TestKeepsAnotherDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, m := Fake(t), &maintenance{reason: "test", length: time.Hour}
		nodes := client.Nodes(e.Client)
		time.AfterFunc(time.Minute, func() { _, _ = nodes.Drain(t.Context(), "n0", "bad memory") })
		e.Demo(m.run)
		err := m.run(t.Context(), &demo.Site{Client: e.Client, Fake: e.Fake, Out: io.Discard})
		Equal(t, Reason(err), "n0 is already out of service: [IDLE DRAIN] bad memory")
		Equal(t, Must(nodes.Get(t.Context(), "n0"))(t).HasState(api.V0044NodeStateDRAIN), true)
	})
}
