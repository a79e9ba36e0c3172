//go:build slurm

package conformance

import (
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// In one request, Slurm would leave the reservation open to everyone.
func TestReservationFromUsersToGroupsStaysClosed(t *testing.T) {
	e, r, update := changingReservation(t, func(r *resvReq) { r.NodeList = []string{"n0"} })
	update(resvReq{Users: []string{}, Groups: []string{"alice"}})
	resp := Must(e.As("bob").API().SlurmV0044PostJobSubmitWithResponse(t.Context(), api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
		Script: new("#!/bin/sh\ntrue"), CurrentWorkingDirectory: new("/tmp"), Environment: []string{"A=b"}, Reservation: &r.Name,
	}}))(t)
	if resp.JSONDefault == nil {
		e.Run("scancel", "--reservation="+r.Name)
		t.Fatal("bob was let in")
	}
	Equal(t, resp.JSONDefault.Errors[0].ErrorNumber, 2052)
}
