// Package reservation turns a merge patch into the requests that make the
// controller apply it, and refuses what the controller would misread.
package reservation

import (
	"cmp"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

type (
	request = api.V0044ReservationDescMsg
	object  = types.V0044Reservation
)

// Plan is a checked write to one reservation.
type Plan struct {
	// Requests are to be posted in order. There are none if nothing changes.
	Requests []api.V0044ReservationDescMsg

	want *request
}

// Create plans a new reservation. It keeps and changes want.
func Create(name string, want *api.V0044ReservationDescMsg) (*Plan, error) {
	if !Addressable(name) {
		return nil, slurmerr.Invalid("name", "Slurm would misread %q in a path, so the reservation could not be deleted", name)
	}
	patch, err := diff(&object{}, want)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(encodeNewNodes(patch), checkNewTres(patch.Tres)); err != nil {
		return nil, err
	}
	patch.Name = &name
	// Slurm checks a new list itself, and may spell it otherwise: a nodeset stands for its nodes.
	want.NodeList = nil
	return &Plan{Requests: []request{*patch}, want: want}, nil
}

// Update plans a change to have. It keeps and changes want.
func Update(have *types.V0044Reservation, want *api.V0044ReservationDescMsg) (*Plan, error) {
	if err := dropFixed(have, want); err != nil {
		return nil, err
	}
	implyPartNodes(have, want)
	patch, err := diff(have, want)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(encodeNodes(have, want, patch), encodeFlags(have, patch), encodeLists(have, patch)); err != nil {
		return nil, err
	}
	later := postpone(have, want, patch)
	plan := &Plan{want: want}
	for _, req := range []request{*patch, later} {
		if len(field.Set(&req)) > 0 {
			req.Name = &have.Name
			plan.Requests = append(plan.Requests, req)
		}
	}
	return plan, nil
}

// Unmet returns the fields of the write that stored does not reflect.
func (p *Plan) Unmet(stored *types.V0044Reservation) []string {
	want := *p.want
	// Slurm never shows the comment, rounds cores and TRES up, and expands ALL.
	want.Comment, want.CoreCount, want.Tres = nil, api.V0044Uint32NoValStruct{}, nil
	if isAll(want.NodeList) {
		want.NodeList = nil
	}
	if stored.HasFlag("TIME_FLOAT") {
		want.StartTime = api.V0044Uint64NoValStruct{}
	}
	if want.Flags != nil && stored.HasFlag("PART_NODES") { // Slurm adds it to a whole partition
		want.Flags = append(slices.Clip(want.Flags), "PART_NODES")
	}
	return field.Set(changes(stored, want))
}

// diff settles what want means, and returns the checked part of it that have lacks.
func diff(have *object, want *request) (*request, error) {
	want.Name = nil
	if err := cmp.Or(settleTimes(have, want), settleNodes(have, want), settleFlags(want)); err != nil {
		return nil, err
	}
	want.Licenses = counted(want.Licenses)
	patch := changes(have, *want)
	if patch.StartTime.Set {
		// Left out, the end would move or stay according to how it was first given.
		patch.EndTime, patch.Duration = want.EndTime, want.Duration
	}
	return patch, checkLists(patch)
}

// changes returns want without the fields that have already reflects.
// Slurm refuses several of them even when they are unchanged.
func changes(have *object, want request) *request {
	now := have.Request()
	drop(&want.StartTime, want.StartTime == have.StartTime)
	drop(&want.EndTime, want.EndTime == have.EndTime)
	drop(&want.Duration, length(want.Duration) == have.Duration())
	drop(&want.NodeList, sameSet(want.NodeList, nodesOf(have)))
	drop(&want.NodeCount, want.NodeCount == api.Uint32(have.NodeCount))
	drop(&want.CoreCount, want.CoreCount == api.Uint32(have.CoreCount))
	drop(&want.MaxStartDelay, want.MaxStartDelay == now.MaxStartDelay)
	drop(&want.PurgeCompleted, want.PurgeCompleted == now.PurgeCompleted)
	drop(&want.Flags, sameSet(want.Flags, ownFlags(now.Flags)))
	drop(&want.Users, sameSet(want.Users, now.Users))
	drop(&want.Groups, sameSet(want.Groups, now.Groups))
	drop(&want.Accounts, sameSet(want.Accounts, now.Accounts))
	drop(&want.Licenses, sameSet(want.Licenses, counted(now.Licenses)))
	drop(&want.Partition, is(want.Partition, have.Partition))
	drop(&want.Features, is(want.Features, have.Features))
	drop(&want.BurstBuffer, is(want.BurstBuffer, have.BurstBuffer))
	return &want
}

// dropFixed takes out of want what only Create can set, or refuses a change to it.
func dropFixed(have *object, want *request) error {
	switch {
	case want.StartTime.Set && have.HasFlag("TIME_FLOAT"):
		return fixed("start_time", "the start of a TIME_FLOAT reservation")
	case want.Features != nil && *want.Features != "" && *want.Features != have.Features:
		return fixed("features", "a reservation's features")
	case !unset(want.CoreCount) && want.CoreCount != api.Uint32(have.CoreCount):
		return fixed("core_count", "a reservation's cores")
	case want.Tres != nil && !holdsTres(have, want.Tres):
		// Slurm would answer 200 and keep the old GRES.
		return fixed("tres", "a reservation's TRES, other than through node_count, licenses and burst_buffer")
	}
	drop(&want.CoreCount, true)
	drop(&want.Tres, true)
	return nil
}

func fixed(path, what string) error {
	return slurmerr.Invalid(path, "Slurm cannot change %s; delete the reservation and create it again", what)
}

// postpone moves out of patch what must wait for a second request.
func postpone(have *object, want, patch *request) (later request) {
	// Slurm keeps these three when it refuses the rest of their request.
	later.Comment, patch.Comment = patch.Comment, nil
	later.MaxStartDelay, patch.MaxStartDelay = patch.MaxStartDelay, later.MaxStartDelay
	later.PurgeCompleted, patch.PurgeCompleted = patch.PurgeCompleted, later.PurgeCompleted
	if slices.Contains(patch.Flags, "NO_PURGE_COMP") { // alone, it resets the time
		patch.PurgeCompleted.Time = have.PurgeCompleted.Time
	}
	// Of each pair, Slurm adds only one at a time. The one that v0.0.43 lacks goes first, to be refused before any write.
	for _, pair := range [][2]flag{{"MAINT", "STATIC"}, {"REPLACE_DOWN", "REPLACE"}} {
		if slices.Contains(patch.Flags, pair[0]) && slices.Contains(patch.Flags, pair[1]) {
			patch.Flags, later.Flags = without(patch.Flags, pair[1:]), append(later.Flags, pair[1])
		}
	}
	// Clearing the users also forgets the groups' members, which lets everyone in until
	// the groups are sent again. A repeat of the call must do so too, though all looks unchanged.
	if want.Users != nil && len(want.Groups) > 0 && (patch.Users != nil || patch.Groups == nil) {
		later.Groups = want.Groups
	}
	return later
}

// settle decides between two fields that say the same thing differently and
// disagree: the one that is unchanged gives way, so Get, change, Update works.
func settle[A, B any](a *A, aUnchanged bool, b *B, bUnchanged bool) (ok bool) {
	drop(a, aUnchanged)
	drop(b, bUnchanged)
	return aUnchanged != bUnchanged
}

func drop[T any](value *T, unwanted bool) {
	if unwanted {
		*value = *new(T)
	}
}

func unset[T comparable](value T) bool { return value == *new(T) }

func is(text *string, value string) bool { return text != nil && *text == value }

func sameSet[E comparable](a, b []E) bool { return len(without(a, b))+len(without(b, a)) == 0 }

// without returns the members of list that others lacks, each once and in order.
func without[E comparable](list, others []E) []E {
	seen := make(map[E]bool, len(list)+len(others))
	for _, e := range others {
		seen[e] = true
	}
	kept := []E{}
	for _, e := range list {
		if !seen[e] {
			seen[e], kept = true, append(kept, e)
		}
	}
	return kept
}
