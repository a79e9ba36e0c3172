package reservation

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

type flag = api.V0044ReservationDescMsgFlags

var (
	// derivedFlags are Slurm's own notes on a reservation.
	derivedFlags = []flag{"SPEC_NODES", "ALL_NODES", "REOCCURRING"}
	// actionFlags do something to a reservation and are never stored.
	actionFlags = []flag{"SKIP", "DURATION_PLUS", "DURATION_MINUS"}
	// createFlags are refused or ignored in an update.
	createFlags = []flag{"TIME_FLOAT", "TRES_PER_NODE", "FORCE_START"}
)

func ownFlags(flags []flag) []flag { return without(flags, derivedFlags) }

// settleFlags leaves want with the set of flags to store.
func settleFlags(want *request) error {
	if want.Flags == nil {
		return nil
	}
	want.Flags = ownFlags(want.Flags)
	for _, f := range want.Flags {
		if base, ok := strings.CutPrefix(string(f), "NO_"); ok && flag(base).Valid() {
			return slurmerr.Invalid("flags", "the list replaces the stored one, so leave %s out instead of sending %s", base, f)
		}
		if slices.Contains(actionFlags, f) {
			return slurmerr.Invalid("flags", "%s is an action, not a flag to store; set the times instead", f)
		}
	}
	return nil
}

// encodeFlags turns a set of flags into X and NO_X, because Slurm adds what it is sent.
func encodeFlags(have *object, patch *request) error {
	if patch.Flags == nil {
		return nil
	}
	stored := ownFlags(have.Request().Flags)
	added, removed := without(patch.Flags, stored), without(stored, patch.Flags)
	for _, f := range added {
		if slices.Contains(createFlags, f) {
			return slurmerr.Invalid("flags", "Slurm cannot add %s to a reservation that exists", f)
		}
	}
	for _, f := range removed {
		if !("NO_" + f).Valid() {
			return slurmerr.Invalid("flags", "Slurm cannot remove %s; keep it in the list, or delete the reservation and create it again", f)
		}
		added = append(added, "NO_"+f)
	}
	patch.Flags = added
	return nil
}
