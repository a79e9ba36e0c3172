// Reservations books a node for next week, changes the booking and removes it.
//
//	go run ./examples/reservations
//	SLURM_JWT=... go run ./examples/reservations -server http://host:6820 -user alice
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/demo"
	"github.com/slurmclient/slurm-client/types"
)

var user = flag.String("user", "root", "the Unix `name` to reserve for")

func main() { demo.Main(run) }

func run(ctx context.Context, site *demo.Site) (err error) {
	reservations := client.Reservations(site.Client)
	name := "example-" + rand.Text()[:10]
	key := types.ObjectKey(name)
	show := func(step string, r *types.V0044Reservation) {
		site.Printf("%-8s %s for %s, %v, flags %v\n", step, r.NodeList, r.Users, r.Duration(), r.Flags)
	}

	r, err := reservations.Create(ctx, api.V0044ReservationDescMsg{
		Name:      &name,
		StartTime: api.Time(time.Now().AddDate(0, 0, 7)),
		Duration:  api.Minutes(time.Hour),
		NodeCount: api.Uint32(1), // Slurm picks it from the default partition
		Users:     []string{*user},
		Flags:     []api.V0044ReservationDescMsgFlags{"FLEX", "IGNORE_JOBS"},
	})
	if err == nil || errors.Is(err, client.ErrPartial) || errors.Is(err, client.ErrOutcomeUnknown) {
		defer func() {
			// Also after an interrupt.
			gone := reservations.Delete(context.WithoutCancel(ctx), key)
			if gone == nil {
				site.Printf("deleted\n")
			}
			err = errors.Join(err, gone)
		}()
	}
	if err != nil {
		return err
	}
	show("created", r)

	// An update changes what it sets. The flags replace the stored ones, so FLEX goes.
	r, err = reservations.Update(ctx, key, api.V0044ReservationDescMsg{Flags: []api.V0044ReservationDescMsgFlags{"IGNORE_JOBS"}})
	if err != nil {
		return err
	}
	show("flagged", r)

	// Get, change, Update: only the difference is sent.
	req := r.Request()
	req.EndTime = api.Time(r.End().Add(30 * time.Minute))
	if r, err = reservations.Update(ctx, key, req); err != nil {
		return err
	}
	show("extended", r)
	return nil
}
