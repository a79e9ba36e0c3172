package conformance

import (
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// whileStopped runs check during an outage of one daemon.
func whileStopped(e *Env, d fake.Daemon, check func()) {
	if e.Real() {
		e.Lab("stop", string(d))
		defer e.Lab("start", string(d))
	} else {
		e.Fake.Stop(d)
		defer e.Fake.Start(d)
	}
	check()
}

func TestPingTellsABadTokenFromAnOutage(t *testing.T) {
	e, ctx := New(t), t.Context()
	pings := client.ControllerPings(e.As("alice"))
	up := Must(pings.List(ctx, client.MatchingFields{"primary": "true", "responding": "true"}))(t).Items
	Equal(t, len(up), 1)
	Is(t, Err(pings.Get(ctx, "absent")), client.ErrNotFound)
	Is(t, Err(pings.List(ctx, client.MatchingFields{"responding": "maybe"})), client.ErrInvalid)
	Is(t, Err(client.ControllerPings(e.BadToken()).List(ctx)), client.ErrUnauthorized)
	whileStopped(e, fake.Slurmctld, func() { Equal(t, Must(pings.Get(ctx, up[0].GetKey()))(t).Responding, false) })
	Eventually(t, "n0 answering again", func() bool { return Must(client.Nodes(e.Client).Get(ctx, "n0"))(t).IsUsable() })
}

func TestPingDatabase(t *testing.T) {
	e, ctx := New(t), t.Context()
	Equal(t, Must(client.PingDatabase(ctx, e.Client))(t)[0].Responding, true)
	Is(t, Err(client.PingDatabase(ctx, e.BadToken())), client.ErrUnauthorized)
	whileStopped(e, fake.Slurmdbd, func() {
		Is(t, Err(client.PingDatabase(ctx, e.Client)), client.ErrUnavailable)
		Is(t, Err(client.Partitions(e.Client).Get(ctx, "main")), client.ErrUnavailable)
		Must(client.Nodes(e.Client).Get(ctx, "n0"))(t)
	})
	Eventually(t, "slurmctld reaching slurmdbd again", func() bool {
		// Until then, accounting's changes do not reach the controller.
		return !e.Real() || e.Run("sacctmgr", "-nP", "show", "cluster", "lab", "format=ControlPort") != "0"
	})
}

func TestStatistics(t *testing.T) {
	e, ctx := New(t), t.Context()
	stats := Must(client.Statistics(e.As("alice")).Get(ctx, types.StatisticsKey))(t)
	asked, _ := stats.ReqTime.Time()
	started, set := stats.ReqTimeStart.Time()
	Equal(t, []bool{set, started.After(asked), stats.ServerThreadCount > 0}, []bool{true, false, true})
	Is(t, Err(client.Statistics(e.BadToken()).List(ctx)), client.ErrUnauthorized)

	Equal(t, Must(client.DatabaseStatistics(ctx, e.Client))(t).TimeStart > 0, true)
	Is(t, Err(client.DatabaseStatistics(ctx, e.As("alice"))), client.ErrForbidden)
}

func TestLicenses(t *testing.T) {
	e, ctx := New(t), t.Context()
	matlab := Must(client.Licenses(e.As("alice")).Get(ctx, "matlab"))(t)
	Equal(t, []int64{matlab.Total, matlab.Used + matlab.Free}, []int64{10, 10})
	Is(t, Err(client.Licenses(e.Client).Get(ctx, "absent")), client.ErrNotFound)
	Is(t, Err(client.Licenses(e.BadToken()).Get(ctx, "matlab")), client.ErrUnauthorized)
}
