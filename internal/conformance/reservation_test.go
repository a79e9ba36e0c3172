package conformance

import (
	"errors"
	"strings"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

type (
	resvReq       = api.V0044ReservationDescMsg
	resvFlags     = []api.V0044ReservationDescMsgFlags
	resvInfoFlags = []api.V0044ReservationInfoFlags
)

func reservationNamed(name string) *types.V0044Reservation {
	return &types.V0044Reservation{V0044ReservationInfo: api.V0044ReservationInfo{Name: name}}
}

// tomorrowOn asks for the nodes, for alice, for an hour of tomorrow.
func tomorrowOn(nodes ...string) resvReq {
	return resvReq{
		Name: new(Name("resv")), StartTime: api.Time(time.Now().Add(24 * time.Hour)), Duration: api.Minutes(time.Hour),
		Users: []string{"alice"}, NodeList: nodes,
	}
}

// newReservation creates tomorrowOn("c0001") after the edits, and deletes it when the test ends.
func newReservation(t *testing.T, e *Env, edits ...func(*resvReq)) *types.V0044Reservation {
	t.Helper()
	req := tomorrowOn("c0001")
	for _, edit := range edits {
		edit(&req)
	}
	e.DeleteLater(reservationNamed(*req.Name))
	r, err := client.Reservations(e.Client).Create(t.Context(), req)
	e.Needs(t, versionToReserve(req), err)
	return Must(r, err)(t)
}

func versionToReserve(req resvReq) string {
	if req.Partition != nil && req.NodeList == nil {
		return V44
	}
	return V43
}

func fromCloud(count int) func(*resvReq) {
	return func(r *resvReq) { r.NodeList, r.NodeCount, r.Partition = nil, api.Uint32(count), new("cloud") }
}

func flagged(flags ...api.V0044ReservationDescMsgFlags) func(*resvReq) {
	return func(r *resvReq) { r.Flags = flags }
}

// shownByScontrol confirms on real Slurm that each "Key=value" was stored.
func shownByScontrol(t *testing.T, e *Env, name string, pairs ...string) {
	t.Helper()
	if !e.Real() {
		return
	}
	out := e.Run("scontrol", "-o", "show", "reservation", name) + " "
	for _, pair := range pairs {
		if !strings.Contains(out, pair+" ") {
			t.Fatalf("scontrol lacks %q: %s", pair, out)
		}
	}
}

func TestReservationLife(t *testing.T) {
	e, ctx := New(t), t.Context()
	resvs := client.Reservations(e.Client)
	req := tomorrowOn("c[0002-0003]", "c0001")
	req.Accounts, req.Licenses, req.Flags, req.Comment = []string{"root"}, []string{"matlab"}, resvFlags{"FLEX"}, new("course")
	key := types.ObjectKey(*req.Name)
	Is(t, Err(resvs.Get(ctx, key)), client.ErrNotFound)
	Is(t, Err(resvs.Update(ctx, key, req)), client.ErrNotFound)
	Is(t, resvs.Delete(ctx, key), client.ErrNotFound)

	r := newReservation(t, e, func(r *resvReq) { *r = req })
	Equal(t, r.Kind, "Reservation")
	Equal(t, r.StartTime, req.StartTime)
	Equal(t, r.Duration(), time.Hour)
	Equal(t, Must(r.NodeNames())(t), []string{"c0001", "c0002", "c0003"})
	Equal(t, r.Flags, resvInfoFlags{"SPEC_NODES", "FLEX"})
	shownByScontrol(t, e, r.Name, "Nodes=c[0001-0003]", "Users=alice", "Accounts=root", "Licenses=matlab:1", "Comment=course")
	Is(t, Err(resvs.Create(ctx, req)), client.ErrAlreadyExists)
	Equal(t, Must(resvs.Get(ctx, key))(t), r)
	Equal(t, Must(resvs.Update(ctx, key, req))(t), r)

	for field, value := range map[string]string{"user": "alice", "account": "ROOT", "node": "c0002", "flag": "flex"} {
		Equal(t, Must(resvs.List(ctx, client.MatchingFields{"name": r.Name, field: value}))(t).Items, []types.V0044Reservation{*r})
	}
	Equal(t, len(Must(resvs.List(ctx, client.MatchingFields{"name": r.Name, "node": "c0004"}))(t).Items), 0)

	OK(t, resvs.Delete(ctx, key))
	Is(t, Err(resvs.Get(ctx, key)), client.ErrNotFound)
}

func TestReservationPolling(t *testing.T) {
	e, ctx := New(t), t.Context()
	resvs := client.Reservations(e.Client)
	r := newReservation(t, e)
	var since time.Time
	Eventually(t, "an unchanged list", func() bool {
		list, err := resvs.List(ctx, client.IfChangedSince(since))
		if errors.Is(err, client.ErrNotModified) {
			return true
		}
		since = Must(list, err)(t).LastUpdate
		return false
	})
	OK(t, resvs.Delete(ctx, r.GetKey()))
	Equal(t, len(Must(resvs.List(ctx, client.IfChangedSince(since), client.MatchingFields{"name": r.Name}))(t).Items), 0)
}

func TestReservationNames(t *testing.T) {
	e, ctx := New(t), t.Context()
	resvs := client.Reservations(e.Client)
	named := func(name string) func(*resvReq) {
		return func(r *resvReq) { r.Name, r.Flags = &name, resvFlags{"OVERLAP"} }
	}
	for _, name := range []string{"a b", "a/b", "a,b", "a+b", "a%b", "a?b#c", "é", "ALL", "...", "2027-01-02", "1.2.3"} {
		key := newReservation(t, e, named(name)).GetKey()
		Equal(t, key, types.ObjectKey(name))
		Equal(t, Must(resvs.Update(ctx, key, resvReq{Users: []string{"bob"}}))(t).Users, "bob")
		OK(t, resvs.Delete(ctx, key))
	}

	bystanders := []*types.V0044Reservation{newReservation(t, e, named("7")), newReservation(t, e, named("true")), newReservation(t, e, named("r1"))}
	for _, name := range []string{"007", " 7", "0x7", "t", "null", "~old", "1e3", "-7", ".", "..", "R1"} {
		req, key := tomorrowOn("c0002"), types.ObjectKey(name)
		req.Name = &name
		Is(t, Err(resvs.Get(ctx, key)), client.ErrNotFound)
		Is(t, Err(resvs.Update(ctx, key, req)), client.ErrNotFound)
		Is(t, resvs.Delete(ctx, key), client.ErrNotFound)
		if err := Err(resvs.Create(ctx, req)); name == "R1" {
			Is(t, err, client.ErrAlreadyExists)
		} else {
			Is(t, err, client.ErrInvalid)
		}
	}
	Is(t, Err(resvs.Create(ctx, resvReq{Name: new("")})), client.ErrInvalid)

	// Other tools can make such names.
	for _, name := range []string{"007", "..", "R1"} {
		if e.Real() {
			e.Run("scontrol", "create", "reservation="+name, "starttime=now+1days", "duration=5", "users=alice", "nodes=c0002", "flags=overlap")
			t.Cleanup(func() { e.Run("scontrol", "delete", "reservation="+name) })
		} else {
			OK(t, e.Fake.Add(&types.V0044Reservation{V0044ReservationInfo: api.V0044ReservationInfo{
				Name: name, Users: "alice", NodeList: "c0002", Flags: resvInfoFlags{"OVERLAP"},
			}}))
		}
		r := Must(resvs.Update(ctx, types.ObjectKey(name), resvReq{Users: []string{"bob"}}))(t)
		Equal(t, []string{r.Name, r.Users}, []string{name, "bob"})
	}
	Is(t, resvs.Delete(ctx, "007"), client.ErrInvalid)
	Is(t, resvs.Delete(ctx, ".."), client.ErrInvalid)
	for _, r := range bystanders {
		Equal(t, Must(resvs.Get(ctx, r.GetKey()))(t), r)
	}
}

func TestReservationCreateRefusals(t *testing.T) {
	e := New(t)
	newReservation(t, e, func(r *resvReq) { r.NodeList, r.Licenses = []string{"c0008"}, []string{"matlab:6"} })
	for name, c := range map[string]struct {
		edit func(*resvReq)
		want error
	}{
		"no start":         {func(r *resvReq) { r.StartTime = api.Time(time.Time{}) }, client.ErrInvalid},
		"past start":       {func(r *resvReq) { r.StartTime = api.Time(time.Now().Add(-time.Hour)) }, client.ErrInvalid},
		"milliseconds":     {func(r *resvReq) { r.StartTime = api.Uint64(time.Now().UnixMilli()) }, client.ErrInvalid},
		"no length":        {func(r *resvReq) { r.Duration = api.Minutes(0) }, client.ErrInvalid},
		"two ends":         {func(r *resvReq) { r.EndTime = api.Uint64(r.StartTime.Number + 5) }, client.ErrInvalid},
		"nobody":           {func(r *resvReq) { r.Users = []string{} }, client.ErrInvalid},
		"unknown user":     {func(r *resvReq) { r.Users = []string{"bob", "nobody-here"} }, client.ErrInvalid},
		"unknown group":    {func(r *resvReq) { r.Users, r.Groups = nil, []string{"nobody-here"} }, client.ErrInvalid},
		"unknown account":  {func(r *resvReq) { r.Users, r.Accounts = nil, []string{"nobody-here"} }, client.ErrInvalid},
		"no nodes":         {func(r *resvReq) { r.NodeList = nil }, client.ErrInvalid},
		"unknown node":     {func(r *resvReq) { r.NodeList = []string{"c0001", "zz"} }, client.ErrInvalid},
		"list and count":   {func(r *resvReq) { r.NodeCount = api.Uint32(2) }, client.ErrInvalid},
		"ignored count":    {func(r *resvReq) { fromCloud(1)(r); r.Flags, r.Licenses = resvFlags{"ANY_NODES"}, []string{"matlab"} }, client.ErrInvalid},
		"ignored memory":   {func(r *resvReq) { r.Tres = api.MustParseTres("mem=1G") }, client.ErrInvalid},
		"unknown GRES":     {func(r *resvReq) { r.Tres = api.MustParseTres("gres/zz=1") }, client.ErrInvalid},
		"licences taken":   {func(r *resvReq) { r.Licenses = []string{"matlab:5"} }, client.ErrInvalid},
		"unknown flag":     {flagged("BOGUS"), client.ErrInvalid},
		"two periods":      {flagged("DAILY", "WEEKLY"), client.ErrInvalid},
		"overlap":          {func(r *resvReq) { r.NodeList = []string{"c[0007-0008]"} }, client.ErrConflict},
		"too few are free": {fromCloud(8), client.ErrConflict},
	} {
		t.Run(name, func(t *testing.T) {
			req := tomorrowOn("c0001")
			c.edit(&req)
			e.DeleteLater(reservationNamed(*req.Name))
			if err := Err(client.Reservations(e.Client).Create(t.Context(), req)); name == "too few are free" {
				e.Is(V44, err, c.want)
			} else {
				Is(t, err, c.want)
			}
			Is(t, Err(client.Reservations(e.Client).Get(t.Context(), types.ObjectKey(*req.Name))), client.ErrNotFound)
		})
	}
}

// Each shape can be sent its own creation, and what Request returns, and stays as it is.
func TestReservationShapes(t *testing.T) {
	for name, c := range map[string]struct {
		edit        func(*resvReq)
		nodes, tres string
	}{
		"count":     {fromCloud(2), "c[0001-0002]", "cpu=128"},
		"cluster":   {func(r *resvReq) { r.NodeList, r.Flags = []string{"ALL"}, resvFlags{"MAINT", "IGNORE_JOBS"} }, "c[0001-0008],n0", "cpu=528"},
		"partition": {func(r *resvReq) { r.NodeList, r.Partition, r.Flags = nil, new("cloud"), resvFlags{"MAINT"} }, "c[0001-0008]", "cpu=512"},
		"all of it": {func(r *resvReq) { r.NodeList, r.Partition, r.Flags = []string{"ALL"}, new("cloud"), resvFlags{} }, "c[0001-0008]", "cpu=512"},
		"cores":     {func(r *resvReq) { r.CoreCount = api.Uint32(4) }, "c0001", "cpu=4"},
		"GPUs":      {func(r *resvReq) { r.Tres = api.MustParseTres("gres/gpu=2") }, "c0001", "cpu=64,gres/gpu=2"},
		"licences":  {func(r *resvReq) { r.NodeList, r.Licenses, r.Flags = nil, []string{"matlab:2"}, resvFlags{"ANY_NODES"} }, "", ""},
		"features":  {func(r *resvReq) { fromCloud(1)(r); r.Features = new("h100&ib") }, "c0001", "cpu=64"},
		"started":   {func(r *resvReq) { r.StartTime = api.Time(time.Now().Add(-time.Minute)) }, "c0001", "cpu=64"},
		"denying":   {func(r *resvReq) { r.Users = []string{"-alice", "-bob"} }, "c0001", "cpu=64"},
		"unlimited": {func(r *resvReq) {
			r.Duration, r.MaxStartDelay, r.PurgeCompleted.Time = api.Unlimited(), api.Unlimited(), api.Unlimited()
		}, "c0001", "cpu=64"},
	} {
		t.Run(name, func(t *testing.T) {
			e := New(t)
			resvs := client.Reservations(e.Client)
			var req resvReq
			r := newReservation(t, e, c.edit, func(r *resvReq) { req = *r })
			Equal(t, []string{r.NodeList, r.Tres}, []string{c.nodes, c.tres})
			Equal(t, Must(resvs.Update(t.Context(), r.GetKey(), req))(t), r)

			req = r.Request()
			req.Users, r.Users = []string{"root"}, "root"
			Equal(t, Must(resvs.Update(t.Context(), r.GetKey(), req))(t), r)
		})
	}
}

func TestReservationPermissions(t *testing.T) {
	e, ctx := New(t), t.Context()
	r := newReservation(t, e)
	alice := client.Reservations(e.As("alice"))
	Equal(t, Must(alice.Get(ctx, r.GetKey()))(t), r)
	Is(t, Err(alice.Create(ctx, tomorrowOn("c0002"))), client.ErrForbidden)
	Is(t, Err(alice.Update(ctx, r.GetKey(), resvReq{Users: []string{"bob"}})), client.ErrForbidden)
	Is(t, alice.Delete(ctx, r.GetKey()), client.ErrForbidden)
	Is(t, Err(client.Reservations(e.BadToken()).Get(ctx, r.GetKey())), client.ErrUnauthorized)

	Must(client.Reservations(e.Client).Update(ctx, r.GetKey(), resvReq{Flags: resvFlags{"USER_DELETE"}}))(t)
	Is(t, client.Reservations(e.As("bob")).Delete(ctx, r.GetKey()), client.ErrForbidden)
	OK(t, alice.Delete(ctx, r.GetKey()))
}
