package client_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func ExampleReservations() {
	ctx, reservations := context.Background(), client.Reservations(fake.NewCluster().Client())
	r, err := reservations.Create(ctx, api.V0044ReservationDescMsg{
		Name: new("course"), StartTime: api.Time(time.Now()), Duration: api.Minutes(time.Hour),
		NodeList: []string{"c[0001-0004]"}, Users: []string{"alice"},
	})
	if err != nil {
		panic(err)
	}
	req := r.Request()
	req.Users = append(req.Users, "bob")
	if r, err = reservations.Update(ctx, r.GetKey(), req); err != nil {
		panic(err)
	}
	fmt.Println(r.UserNames(), r.NodeCount, r.Duration())
	// Output: [alice bob] 4 1h0m0s
}

// reservationPosts serves a cluster with one reservation, and lets post answer the nth POST in its place.
func reservationPosts(t *testing.T, post func(n int, w http.ResponseWriter, serve func(http.ResponseWriter))) client.ReservationInterface {
	cluster, n := fake.NewCluster(), 0
	OK(t, cluster.Add(&types.V0044Reservation{V0044ReservationInfo: api.V0044ReservationInfo{Name: "r", Users: "alice", NodeList: "n0"}}))
	return client.Reservations(serving(t, client.Config{}, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			cluster.ServeHTTP(w, r)
			return
		}
		n++
		post(n, w, func(w http.ResponseWriter) { cluster.ServeHTTP(w, r) })
	}))
}

func failWithNumber(w http.ResponseWriter, status, number int) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"errors":[{"error_number":%d}]}`, number)
}

func TestUnchangedReservationIsNotWritten(t *testing.T) {
	resvs := reservationPosts(t, func(int, http.ResponseWriter, func(http.ResponseWriter)) { t.Error("it was written") })
	r := Must(resvs.Get(t.Context(), "r"))(t)
	Equal(t, Must(resvs.Update(t.Context(), "r", r.Request()))(t), r)
}

func TestReservationMadeDespiteUnspecifiedError(t *testing.T) {
	resvs := reservationPosts(t, func(_ int, w http.ResponseWriter, serve func(http.ResponseWriter)) {
		serve(httptest.NewRecorder())
		failWithNumber(w, http.StatusInternalServerError, -1)
	})
	Is(t, Err(resvs.Create(t.Context(), api.V0044ReservationDescMsg{
		Name: new("s"), StartTime: api.Time(time.Now()), Duration: api.Uint32(5), NodeList: []string{"c0001"}, Users: []string{"bob"},
	})), client.ErrOutcomeUnknown)
}

func TestSecondReservationRequestFails(t *testing.T) {
	for number, want := range map[int]error{2016: client.ErrPartial, -1: client.ErrOutcomeUnknown} {
		resvs := reservationPosts(t, func(n int, w http.ResponseWriter, serve func(http.ResponseWriter)) {
			if n == 1 {
				serve(w)
			} else {
				failWithNumber(w, http.StatusUnprocessableEntity, number)
			}
		})
		err := Err(resvs.Update(t.Context(), "r", api.V0044ReservationDescMsg{Users: []string{"bob"}, MaxStartDelay: api.Uint32(5)}))
		Is(t, err, want)
		says(t, err, map[int]string{2016: "did not apply max_start_delay", -1: "the second failed"}[number])
	}
}

func TestRepeatedUpdateSendsGroupsAgain(t *testing.T) {
	posts := 0
	resvs := reservationPosts(t, func(n int, w http.ResponseWriter, serve func(http.ResponseWriter)) {
		if posts = n; n == 2 {
			failWithNumber(w, http.StatusInternalServerError, -1)
		} else {
			serve(w)
		}
	})
	req := api.V0044ReservationDescMsg{Users: []string{}, Groups: []string{"bob"}}
	Is(t, Err(resvs.Update(t.Context(), "r", req)), client.ErrOutcomeUnknown)
	Equal(t, Must(resvs.Update(t.Context(), "r", req))(t).Groups, "bob")
	Equal(t, posts, 3)
}
