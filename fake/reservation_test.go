package fake_test

import (
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestSeededReservation(t *testing.T) {
	seed := &types.V0044Reservation{V0044ReservationInfo: api.V0044ReservationInfo{Name: "course", Users: "carol", NodeList: "c[0001-0002]"}}
	resvs := client.Reservations(fake.NewClientBuilder().WithObjects(seed).Build())
	r := Must(resvs.Get(t.Context(), "course"))(t)
	Equal(t, r.ActiveAt(time.Now()), true)
	Equal(t, []int64{r.NodeCount, r.CoreCount}, []int64{2, 128})

	req := r.Request()
	req.Users = append(req.Users, "bob")
	Equal(t, Must(resvs.Update(t.Context(), "course", req))(t).Users, "carol,bob")

	for _, bad := range []api.V0044ReservationInfo{{}, {Name: "r", NodeList: "c[1-"}} {
		if fake.NewCluster().Add(&types.V0044Reservation{V0044ReservationInfo: bad}) == nil {
			t.Errorf("added %+v", bad)
		}
	}
}

func TestReservationsFollowTheClock(t *testing.T) {
	const day = 24 * time.Hour
	// A bubble starts at midnight on a Saturday. Each reservation is for 01:00 to 02:00.
	for flag, want := range map[api.V0044ReservationDescMsgFlags]time.Duration{
		"FLEX": 0, "HOURLY": 400*day + 2*time.Hour, "DAILY": 401*day + time.Hour, "WEEKDAY": 401*day + time.Hour,
		"WEEKEND": 406*day + time.Hour, "WEEKLY": 406*day + time.Hour, "TIME_FLOAT": 400*day + 3*time.Hour,
	} {
		synctest.Test(t, func(t *testing.T) {
			began, resvs := time.Now(), client.Reservations(fake.NewCluster().Client())
			Must(resvs.Create(t.Context(), api.V0044ReservationDescMsg{
				Name: new("r"), StartTime: api.Time(began.Add(time.Hour)), Duration: api.Minutes(time.Hour),
				Users: []string{"alice"}, NodeList: []string{"n0"}, Flags: []api.V0044ReservationDescMsgFlags{flag},
			}))(t)
			time.Sleep(400*day + 2*time.Hour)
			list := Must(resvs.List(t.Context(), client.IfChangedSince(began.Add(time.Second))))(t)
			if want == 0 {
				Equal(t, len(list.Items), 0)
				return
			}
			Equal(t, []time.Duration{list.Items[0].Start().Sub(began), list.Items[0].Duration()}, []time.Duration{want, time.Hour})
		})
	}
}
