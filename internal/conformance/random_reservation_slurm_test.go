//go:build slurm

package conformance

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reservation"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func init() { generators["reservation"] = randomReservationCalls }

func randomReservationCalls(t *testing.T, r *rand.Rand, envs []*Env) func() call {
	OK(t, envs[1].Client.Delete(t.Context(), newReservation(t, envs[1]))) // ends the test on v0.0.42
	names := []string{Name("a"), Name("b c"), Name("D")}
	for _, e := range envs {
		for _, name := range append(names, strings.ToUpper(names[0])) {
			e.DeleteLater(reservationNamed(name))
		}
	}
	day := time.Now().Truncate(24 * time.Hour).Add(48 * time.Hour)
	return func() call {
		name := pick(r, names...)
		if r.IntN(15) == 0 {
			name = pick(r, strings.ToUpper(names[0]), "007")
		}
		key, patch := types.ObjectKey(name), randomReservation(r, day)
		on := func(text string, run func(context.Context, client.ReservationInterface) (any, error)) call {
			return call{text, func(ctx context.Context, e *Env) (any, error) { return run(ctx, client.Reservations(e.Client)) }}
		}
		switch r.IntN(12) {
		case 0, 1, 2:
			req := resvReq{Name: &name, StartTime: api.Time(day), Duration: api.Uint32(60), Users: []string{"alice"}}
			pick(r, fromCloud(1+r.IntN(3)), func(q *resvReq) { q.NodeList = randomCloudNodes(r) })(&req)
			field.Merge(&req, &patch)
			return on("create "+asJSON(req), func(ctx context.Context, c client.ReservationInterface) (any, error) { return c.Create(ctx, req) })
		case 3:
			return on("delete "+name, func(ctx context.Context, c client.ReservationInterface) (any, error) { return nil, c.Delete(ctx, key) })
		case 4:
			return on("list", func(ctx context.Context, c client.ReservationInterface) (any, error) {
				list, err := c.List(ctx)
				if err != nil {
					return nil, err
				}
				return list.Items, nil
			})
		case 5, 6:
			return on("get, change, update "+name+" "+asJSON(patch), func(ctx context.Context, c client.ReservationInterface) (any, error) {
				stored, err := c.Get(ctx, key)
				if err != nil {
					return nil, err
				}
				req := stored.Request()
				field.Merge(&req, &patch)
				return c.Update(ctx, key, req)
			})
		}
		return on("update "+name+" "+asJSON(patch), func(ctx context.Context, c client.ReservationInterface) (any, error) {
			return c.Update(ctx, key, patch)
		})
	}
}

// Slurm names what it looked for, which shows how it read the path.
func TestAddressableReservationNamesSurviveAPath(t *testing.T) {
	e := Slurm(t)
	newReservation(t, e) // with none, the reply does not name it
	for _, seed := range seeds(t, 1) {
		r := rand.New(rand.NewPCG(seed, 0))
		for range 400 {
			var name string
			for range 1 + r.IntN(4) {
				name += pick(r, "0", "1", "7", "99999999999", ".", "-", "+", " ", "\t", "e", "E", "x", "0x", "p", "f", "N", "y", "inf", "nan", "true", "on", "~", "_")
			}
			if !reservation.Addressable(name) {
				continue
			}
			resp := Must(e.Client.API().SlurmV0044GetReservationWithResponse(t.Context(), name, nil))(t)
			if resp.JSONDefault == nil || len(resp.JSONDefault.Errors) == 0 || resp.JSONDefault.Errors[0].Description != "Unable to find reservation "+name {
				t.Errorf("Slurm misread %q: %.200s", name, strings.Join(strings.Fields(string(resp.Body)), " "))
			}
		}
	}
}
