package conformance

import (
	"errors"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// changingReservation creates a reservation, and returns it with a function that updates it.
func changingReservation(t *testing.T, edits ...func(*resvReq)) (*Env, *types.V0044Reservation, func(resvReq) *types.V0044Reservation) {
	t.Helper()
	e := New(t)
	r := newReservation(t, e, edits...)
	return e, r, func(req resvReq) *types.V0044Reservation {
		t.Helper()
		return Must(client.Reservations(e.Client).Update(t.Context(), r.GetKey(), req))(t)
	}
}

func TestReservationFlagsReplace(t *testing.T) {
	e, r, update := changingReservation(t, fromCloud(1), flagged("FLEX", "DAILY", "PURGE_COMP"),
		func(r *resvReq) { r.PurgeCompleted.Time = api.Seconds(time.Minute) })
	Equal(t, update(resvReq{Users: []string{"bob"}}).Flags, r.Flags)
	got := update(resvReq{Flags: resvFlags{"WEEKLY", "STATIC", "MAINT"}})
	Equal(t, got.Flags, resvInfoFlags{"MAINT", "WEEKLY", "STATIC"})
	Equal(t, got.PurgeCompleted, r.PurgeCompleted)
	shownByScontrol(t, e, r.Name, "Flags=MAINT,WEEKLY,STATIC")
	Equal(t, update(resvReq{Flags: resvFlags{}}).Flags, resvInfoFlags{})
	Equal(t, update(resvReq{Flags: resvFlags{"REPLACE_DOWN", "REPLACE"}}).Flags, resvInfoFlags{"REPLACE", "REPLACE_DOWN"})
}

func TestReservationListsReplace(t *testing.T) {
	e, r, update := changingReservation(t, func(r *resvReq) { r.Licenses = []string{"matlab:2"} })
	Equal(t, update(resvReq{Users: []string{"bob", "root"}}).UserNames(), []string{"bob", "root"})
	got := update(resvReq{Users: []string{}, Accounts: []string{"root"}, Licenses: []string{}})
	Equal(t, []string{got.Users, got.Accounts, got.Licenses}, []string{"", "root", ""})

	Equal(t, update(resvReq{Users: []string{"-alice", "-root"}}).Users, "-alice,-root")
	Equal(t, update(resvReq{Users: []string{"-bob", "-root"}}).Users, "-root,-bob")
	Equal(t, update(resvReq{Users: []string{"alice"}, Accounts: []string{}}).Users, "alice")
	got = update(resvReq{Users: []string{}, Groups: []string{"bob"}})
	Equal(t, []string{got.Users, got.Groups}, []string{"", "bob"})
	shownByScontrol(t, e, r.Name, "Users=(null)", "Groups=bob", "Accounts=(null)", "Licenses=(null)")

	// Sent as it is, this crashes slurmctld.
	Is(t, Err(client.Reservations(e.Client).Update(t.Context(), r.GetKey(), resvReq{Users: []string{"-bob"}})), client.ErrInvalid)
	got = update(resvReq{Users: []string{"-bob"}, Groups: []string{}})
	Equal(t, []string{got.Users, got.Groups}, []string{"-bob", ""})
}

func TestReservationTimes(t *testing.T) {
	for name, edit := range map[string]func(*resvReq){
		"made with a duration": func(*resvReq) {},
		"made with an end": func(r *resvReq) {
			r.EndTime, r.Duration = api.Uint64(r.StartTime.Number+3600), api.V0044Uint32NoValStruct{}
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, r, update := changingReservation(t, edit)
			span := func(got *types.V0044Reservation, from, to time.Duration) {
				t.Helper()
				Equal(t, []time.Duration{got.Start().Sub(r.Start()), got.End().Sub(r.Start())}, []time.Duration{from, to})
			}
			got := update(resvReq{StartTime: api.Time(r.Start().Add(2 * time.Hour))})
			span(got, 2*time.Hour, 3*time.Hour)

			req := got.Request()
			req.StartTime = r.StartTime
			got = update(req)
			span(got, 0, 3*time.Hour)

			req = got.Request()
			req.Duration = api.Minutes(10 * time.Minute)
			span(update(req), 0, 10*time.Minute)
			span(update(resvReq{EndTime: api.Time(r.Start().Add(90 * time.Second))}), 0, 90*time.Second)
			span(update(resvReq{StartTime: api.Time(r.Start().Add(time.Hour))}), time.Hour, time.Hour+90*time.Second)
		})
	}
	t.Run("started", func(t *testing.T) {
		e, r, update := changingReservation(t, func(r *resvReq) { r.StartTime = api.Time(time.Now()) })
		Equal(t, update(resvReq{StartTime: r.StartTime, Duration: api.Minutes(2 * time.Hour)}).Duration(), 2*time.Hour)
		Is(t, Err(client.Reservations(e.Client).Update(t.Context(), r.GetKey(), resvReq{StartTime: r.EndTime})), client.ErrConflict)
	})
	t.Run("floating", func(t *testing.T) {
		e, r, update := changingReservation(t, flagged("TIME_FLOAT"))
		req := r.Request()
		req.Duration = api.Minutes(2 * time.Hour)
		Equal(t, update(req).Duration(), 2*time.Hour)
		Is(t, Err(client.Reservations(e.Client).Update(t.Context(), r.GetKey(), resvReq{StartTime: r.EndTime})), client.ErrInvalid)
	})
}

func TestReservationNodes(t *testing.T) {
	e, r, update := changingReservation(t, fromCloud(2), func(r *resvReq) { r.Licenses = []string{"matlab"} })
	Equal(t, update(resvReq{NodeCount: api.Uint32(4)}).NodeList, "c[0001-0004]")

	req := update(resvReq{NodeCount: api.Uint32(3)}).Request()
	req.NodeList = []string{"c[0004-0005]"}
	got := update(req)
	Equal(t, got.NodeList, "c[0004-0005]")

	req = got.Request()
	req.NodeCount = api.Uint32(3)
	Equal(t, update(req).NodeList, "c[0001,0004-0005]")

	Equal(t, update(resvReq{Flags: resvFlags{"PART_NODES", "IGNORE_JOBS"}}).NodeList, "c[0001-0008]")
	Equal(t, update(resvReq{Partition: new("main"), Flags: resvFlags{"PART_NODES", "IGNORE_JOBS"}}).NodeList, "n0")
	shownByScontrol(t, e, r.Name, "Nodes=n0", "PartitionName=main")
	Equal(t, update(resvReq{NodeList: []string{}, Flags: resvFlags{"ANY_NODES"}}).NodeCount, 0)
}

// Whoever refuses an update, none of it is applied.
func TestReservationUpdateRefusals(t *testing.T) {
	e, r, _ := changingReservation(t, flagged("NO_HOLD_JOBS_AFTER_END"))
	newReservation(t, e, func(r *resvReq) { r.NodeList = []string{"c0002"} })
	keep := func(flags ...api.V0044ReservationDescMsgFlags) resvFlags {
		return append(flags, "NO_HOLD_JOBS_AFTER_END")
	}
	for name, req := range map[string]resvReq{
		"rename":          {Name: new("other")},
		"add a user":      {Users: []string{"+bob"}},
		"remove a user":   {Users: []string{"-alice"}},
		"two in an entry": {Users: []string{"alice,bob"}},
		"blank entry":     {Users: []string{""}, Accounts: []string{"root"}},
		"add an account":  {Accounts: []string{"+root"}},
		"remove a group":  {Groups: []string{"-bob"}},
		"unknown user":    {Users: []string{"bob", "nobody-here"}},
		"last user":       {Users: []string{}},
		"user and group":  {Groups: []string{"bob"}},
		"add a node":      {NodeList: []string{"+c0003"}},
		"remove a node":   {NodeList: []string{"c0003,-c0001"}},
		"unknown node":    {NodeList: []string{"c0003", "zz"}},
		"broken range":    {NodeList: []string{"c[1-"}},
		"no nodes":        {NodeList: []string{}},
		"overlap":         {NodeList: []string{"c[0001-0002]"}},
		"cores":           {CoreCount: api.Uint32(2)},
		"GRES":            {Tres: api.MustParseTres("gres/gpu=1")},
		"features":        {Features: new("ib")},
		"licence twice":   {Licenses: []string{"matlab", "matlab:2"}},
		"no licences":     {Licenses: []string{"matlab:0"}},
		"NO_ form":        {Flags: keep("NO_FLEX")},
		"action":          {Flags: keep("DURATION_PLUS"), Duration: api.Uint32(5)},
		"start floating":  {Flags: keep("TIME_FLOAT")},
		"lasting flag":    {Flags: resvFlags{"FLEX"}},
		"clashing flags":  {Flags: keep("DAILY", "HOURLY")},
		"end first":       {EndTime: api.Uint64(r.StartTime.Number - 1)},
	} {
		t.Run(name, func(t *testing.T) {
			// Slurm itself would keep these.
			req.MaxStartDelay, req.PurgeCompleted.Time, req.Comment = api.Uint32(5), api.Uint32(7), new("leaked")
			want := client.ErrInvalid
			if name == "overlap" {
				want = client.ErrConflict
			}
			Is(t, Err(client.Reservations(e.Client).Update(t.Context(), r.GetKey(), req)), want)
			Equal(t, Must(client.Reservations(e.Client).Get(t.Context(), r.GetKey()))(t), r)
		})
	}
}

// With no nodes to start from, Slurm takes only a plain list, and skips the unknown names in it.
func TestReservationPartial(t *testing.T) {
	e, r, _ := changingReservation(t, flagged("ANY_NODES"), func(r *resvReq) { r.NodeList, r.Licenses = nil, []string{"matlab"} })
	got, err := client.Reservations(e.Client).Update(t.Context(), r.GetKey(), resvReq{NodeList: []string{"c0001", "zz"}, Users: []string{"bob"}})
	Is(t, err, client.ErrPartial)
	failure, _ := errors.AsType[*client.Error](err)
	Equal(t, failure.Fields, []string{"node_list"})
	Equal(t, []string{got.NodeList, got.Users}, []string{"c0001", "bob"})
}

func TestReservationNamedByAJob(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	e, resvs := l.Env, client.Reservations(l.Client)
	r := newReservation(t, e, func(r *resvReq) { r.NodeList = []string{"n0"} })
	job := l.create(client.Jobs(e.As("alice")), l.request("true", jobDesc{Reservation: &r.Name}))

	Is(t, resvs.Delete(ctx, r.GetKey()), client.ErrConflict)
	Is(t, resvs.Delete(ctx, r.GetKey(), client.Cascade), client.ErrConflict)
	Is(t, Err(resvs.Update(ctx, r.GetKey(), resvReq{Users: []string{"bob"}})), client.ErrConflict)
	Equal(t, Must(resvs.Update(ctx, r.GetKey(), resvReq{Users: []string{"alice", "bob"}}))(t).Users, "alice,bob")

	OK(t, client.Jobs(e.Client).Delete(ctx, job.GetKey()))
	OK(t, resvs.Delete(ctx, r.GetKey()))
}

func TestReservationOverARunningJob(t *testing.T) {
	l := newJobLab(t)
	l.start(l.submit(jobDesc{TimeLimit: api.Minutes(10 * time.Minute)}))
	r := newReservation(t, l.Env, func(r *resvReq) { r.NodeList = []string{"n0"} })
	now := resvReq{StartTime: api.Time(time.Now().Add(time.Minute))}
	Is(t, Err(client.Reservations(l.Client).Update(t.Context(), r.GetKey(), now)), client.ErrConflict)
	now.Flags = resvFlags{"IGNORE_JOBS"}
	Equal(t, Must(client.Reservations(l.Client).Update(t.Context(), r.GetKey(), now))(t).StartTime, now.StartTime)
}

// In one request, Slurm would leave the reservation open to everyone.
func TestReservationFromUsersToGroupsStaysClosed(t *testing.T) {
	e, r, update := changingReservation(t, func(r *resvReq) { r.NodeList = []string{"n0"} })
	update(resvReq{Users: []string{}, Groups: []string{"alice"}})
	l := jobLabOn(t, e)
	req := l.request("true", jobDesc{Reservation: &r.Name})
	l.create(client.Jobs(e.As("alice")), req)
	job, err := client.Jobs(e.As("bob")).Create(t.Context(), req)
	if err == nil {
		l.cancelLater(job.GetKey())
	}
	if !slurmerr.Has(err, 2052) {
		t.Fatalf("bob was not denied the reservation: %v", err)
	}
}
