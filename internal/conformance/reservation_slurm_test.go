//go:build slurm

package conformance

import (
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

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
