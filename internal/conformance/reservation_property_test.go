package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func randomCloudNodes(r *rand.Rand) []string {
	return subset(r, "c0001", "c[0002-0003]", pick(r, "c0005", "c0006", "c0008", "c0008", "zz"))
}

func randomReservation(r *rand.Rand, day time.Time) (q resvReq) {
	hour := func() api.V0044Uint64NoValStruct {
		return api.Time(day.Add(time.Duration(r.IntN(60)) * 30 * time.Minute))
	}
	flags := func() {
		q.Flags = subset(r, pick[api.V0044ReservationDescMsgFlags](r, "HOURLY", "DAILY", "WEEKLY", "WEEKDAY", "WEEKEND", "FLEX", "MAGNETIC"),
			pick[api.V0044ReservationDescMsgFlags](r, "MAINT", "MAINT", "OVERLAP", "ANY_NODES", "PURGE_COMP", "PART_NODES"),
			pick[api.V0044ReservationDescMsgFlags](r, "STATIC", "IGNORE_JOBS", "USER_DELETE", "REPLACE_DOWN", "PURGE_COMP"))
	}
	edits := []func(){
		flags, flags, flags,
		func() { q.StartTime = hour() },
		func() { q.EndTime = hour() },
		func() { q.Duration = api.Uint32(pick(r, 1, 30, 45)) },
		func() { q.Users = subset(r, "alice", "bob", pick(r, "root", "root", "nobody-here", "+bob")) },
		func() { q.Users = subset(r, "-alice", "-bob") },
		func() { q.Groups = []string{} },
		func() { q.Users, q.Groups = []string{}, subset(r, "alice", "bob") },
		func() { q.Accounts = subset(r, pick(r, "root", "-root", "nobody-here")) },
		func() { q.Licenses = subset(r, pick(r, "matlab", "matlab:6", "matlab:11")) },
		func() { q.NodeList = randomCloudNodes(r) },
		func() { q.NodeCount, q.Partition = api.Uint32(r.IntN(6)), new("cloud") },
		func() { q.NodeList, q.Partition = []string{"ALL"}, new(pick(r, "cloud", "cloud", "zz")) },
		func() { q.MaxStartDelay = pick(r, api.Uint32(0), api.Uint32(90), api.Unlimited()) },
		func() { q.PurgeCompleted.Time = pick(r, api.Uint32(600), api.Unlimited()) },
		func() { q.Features, q.Comment = new(pick(r, "", "h100", "zz")), new("note") },
	}
	for range r.IntN(4) {
		pick(r, edits...)()
	}
	return q
}

// An update is applied whole, and then repeats without effect, or is refused and changes nothing.
func TestReservationUpdatesAreAllOrNothing(t *testing.T) {
	shapes := []func(*resvReq){
		fromCloud(2),
		func(r *resvReq) { r.Users, r.Groups = nil, []string{"alice"} },
		func(r *resvReq) { r.CoreCount = api.Uint32(4) },
		func(r *resvReq) { r.Tres = api.MustParseTres("gres/gpu=2") },
		func(r *resvReq) { r.NodeList, r.Licenses, r.Flags = nil, []string{"matlab"}, resvFlags{"ANY_NODES"} },
	}
	for _, seed := range seeds(t, 5) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			e, before, update := changingReservation(t, shapes[seed%uint64(len(shapes))])
			resvs, day := client.Reservations(e.Client), before.Start()
			for range 60 {
				req := randomReservation(random, day)
				t.Log(asJSON(req))
				got, err := resvs.Update(t.Context(), before.GetKey(), req)
				switch {
				case err == nil:
					Equal(t, update(got.Request()), got)
					// Of two fields that disagree, it was the unchanged one that gave way.
					if twice := req.EndTime.Set && req.Duration.Set || req.NodeList != nil && req.NodeCount.Set; !twice {
						Equal(t, update(req), got)
					}
					before = got
				case errors.Is(err, client.ErrPartial) && before.NodeCount == 0: // see TestReservationPartial
					before = got
				case errors.Is(err, client.ErrInvalid), errors.Is(err, client.ErrConflict), errors.Is(err, client.ErrUnsupported) && e.Lacks(V44, err):
					Equal(t, Must(resvs.Get(t.Context(), before.GetKey()))(t), before)
				default:
					t.Fatal(err)
				}
			}
		})
	}
}
