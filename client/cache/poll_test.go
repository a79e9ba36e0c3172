package cache_test

import (
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestPollsUseUpdateTimeExceptForNodes(t *testing.T) {
	started(t, func(r *rig) {
		w := r.watch(&types.V0044ReservationList{})
		// In the same second as the list, which update_time must not lose.
		Must(client.Reservations(r.Client).Create(r.ctx, api.V0044ReservationDescMsg{
			Name: new("r"), Users: []string{"root"}, NodeList: []string{"n0"}, StartTime: api.Time(time.Now()), Duration: api.Uint32(60),
		}))(r.t)
		pass(3 * time.Second)
		Equal(r.t, len(drain(w)), 1)
		Equal(r.t, len(Must(client.Reservations(r.cached).List(r.ctx))(r.t).Items), 1)
		const poll = "GET reservations if changed"
		r.sent("GET reservations", poll, poll, poll)
	})
	started(t, func(r *rig) {
		r.watch(&types.V0044NodeList{})
		pass(time.Second)
		r.sent("GET nodes", "GET nodes")
	})
}

func TestMeasurementsAreNeverCached(t *testing.T) {
	started(t, func(r *rig) {
		for range 2 {
			OK(r.t, r.cached.List(r.ctx, &types.V0044ControllerPingList{}))
		}
		pass(time.Minute)
		r.sent("GET ping", "GET ping")
	})
}
