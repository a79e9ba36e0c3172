package capacity

import (
	"context"
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// hold is what one reservation takes of one node, now or later.
type hold struct {
	// text names the reservation and its start.
	text  string
	start time.Time
	whole bool
	Amount
}

func (s *Snapshot) loadReservations(ctx context.Context, c client.Client) error {
	for r, err := range client.Reservations(c).All(ctx) {
		if err != nil {
			return err
		}
		// Slurm moves the times of these on, and a cached copy may not show it yet.
		moves := slices.ContainsFunc([]api.V0044ReservationInfoFlags{"TIME_FLOAT", "HOURLY", "DAILY", "WEEKDAY", "WEEKEND", "WEEKLY"}, r.HasFlag)
		if !moves && !r.End().After(s.at) {
			continue
		}
		if err := s.addHolds(r); err != nil {
			return reply.Broken(false, "reservation %q: %v", r.Name, err)
		}
	}
	return nil
}

func (s *Snapshot) addHolds(r *types.V0044Reservation) error {
	total, err := amountOf(r.Tres)
	if err != nil {
		return err
	}
	cores := map[string]int64{}
	for _, spec := range r.CoreSpecializations {
		ids, err := hostlist.Expand("core[" + spec.Core + "]")
		if err != nil {
			return err
		}
		cores[spec.Node] += int64(len(ids))
	}
	text := r.Name + " from " + r.Start().UTC().Format(time.RFC3339)
	return s.onNodes(r.NodeList, func(n *node) {
		if n.health == ready && r.HasFlag("MAINT") && r.ActiveAt(s.at) { // the node's own flag may lag
			n.health = maintenance
		}
		h := hold{text: text, start: r.Start(), whole: true, Amount: n.size}
		if count, some := cores[n.name]; some {
			// Slurm shows the GPUs' total alone, so each node may hold them all.
			h.whole, h.Amount = false, Amount{CPUs: count * n.threads, GPUs: total.GPUs}
		}
		n.holds, n.awaited = append(n.holds, h), n.awaited || s.awaitedReservations[r.Name]
	})
}

// reservedBy returns what reservations take of n up to a time, and the one that takes most.
func (n *node) reservedBy(t time.Time) (taken Amount, most *hold) {
	for i := range n.holds {
		if h := &n.holds[i]; !h.start.After(t) {
			if taken = taken.plus(h.Amount, 1); most == nil || h.whole && !most.whole {
				most = h
			}
		}
	}
	return Amount{min(taken.CPUs, n.size.CPUs), min(taken.MiB, n.size.MiB), min(taken.GPUs, n.size.GPUs)}, most
}
