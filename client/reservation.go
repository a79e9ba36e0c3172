package client

import (
	"context"
	"errors"
	"net/http"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/reservation"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// ReservationInterface reads and writes reservations. Writing needs Slurm's Operator level.
//
// In an Update, flags, users, groups, accounts, licenses and node_list each
// replace the stored set; Slurm's own forms, such as NO_FLEX and "+bob", are
// refused. What is unchanged is not sent, so a started reservation can be sent
// its start time again. A start that moves alone keeps the length. To get,
// change and update, start from [types.V0044Reservation.Request].
//
// Update is [ErrInvalid], before any write, for what only Create can set: cores,
// TRES, features, and the flags TIME_FLOAT, TRES_PER_NODE and FORCE_START. So is
// removing OVERLAP, REPLACE, REPLACE_DOWN or NO_HOLD_JOBS_AFTER_END.
//
// Create refuses a name that Slurm would misread in a path, such as "007", "t"
// or "..". An existing one can be read and updated, but only scontrol can delete it.
//
// Delete is [ErrConflict] while a pending or running job names the reservation, even with [Cascade].
type ReservationInterface interface {
	Reader[types.V0044Reservation, types.V0044ReservationList]
	Writer[types.V0044Reservation, api.V0044ReservationDescMsg, api.V0044ReservationDescMsg]
}

// Reservations returns the accessor for reservations.
func Reservations(c Client) ReservationInterface {
	return typed[types.V0044Reservation, types.V0044ReservationList, api.V0044ReservationDescMsg, api.V0044ReservationDescMsg]{c}
}

var reservationKind = &resource[types.V0044Reservation, *types.V0044Reservation, api.V0044ReservationDescMsg, api.V0044ReservationDescMsg]{
	get:       getReservation,
	list:      listReservations,
	create:    createReservation,
	update:    updateReservation,
	delete:    deleteReservation,
	createKey: reservationName,
	updateKey: reservationName,
}

func reservationName(r *api.V0044ReservationDescMsg) types.ObjectKey {
	return types.ObjectKey(deref(r.Name))
}

type reservationReply struct {
	reply.Envelope
	Reservations []types.V0044Reservation   `json:"reservations"`
	LastUpdate   api.V0044Uint64NoValStruct `json:"last_update"`
}

func getReservation(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044Reservation, error) {
	exact := func(r *types.V0044Reservation) bool { return r.GetKey() == key }
	if reservation.Addressable(string(key)) {
		// By path, Slurm ignores letter case, and its "not found" looks like any bad request. The list settles both.
		r, err := reply.Decode[reservationReply](c.api.SlurmV0044GetReservation(ctx, string(key), nil))
		if found, err := find(r.Reservations, err, exact); !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrInvalid) {
			return found, err
		}
	}
	all, _, err := listReservations(ctx, c, ListOptions{})
	found, err := find(all, err, exact)
	if errors.Is(err, ErrNotFound) {
		for i := range all {
			// A POST takes such a name for an update of the other, and then fails.
			if strings.EqualFold(all[i].Name, string(key)) {
				return nil, lookalike(all[i].GetKey())
			}
		}
	}
	return found, err
}

func listReservations(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044Reservation, types.ListMeta, error) {
	params := &api.SlurmV0044GetReservationsParams{UpdateTime: o.updateTime()}
	r, err := reply.List(ctx, func(r *reservationReply) *[]types.V0044Reservation { return &r.Reservations }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmV0044GetReservations(ctx, params) })
	at, _ := r.LastUpdate.Time()
	return r.Reservations, types.ListMeta{LastUpdate: at}, err
}

func createReservation(ctx context.Context, c *restClient, key types.ObjectKey, req *api.V0044ReservationDescMsg, _ CreateOptions,
) (w written[types.V0044Reservation], err error) {
	plan, err := reservation.Create(string(key), req)
	if err != nil {
		return w, err
	}
	err = postReservation(ctx, c, plan.Requests[0])
	// Slurm reports an unknown user as it does a controller that stopped mid-call.
	if len(req.Users) > 0 && slurmerr.Has(err, -1) {
		if _, after := getReservation(quietly(ctx), c, key, GetOptions{}); errors.Is(after, ErrNotFound) {
			err = unknownReservationUser(err, req.Users)
		}
	}
	return written[types.V0044Reservation]{unmet: plan.Unmet}, err
}

func updateReservation(ctx context.Context, c *restClient, stored *types.V0044Reservation, req *api.V0044ReservationDescMsg, _ UpdateOptions,
) (w written[types.V0044Reservation], err error) {
	plan, err := reservation.Update(stored, req)
	if err != nil || len(plan.Requests) == 0 {
		return written[types.V0044Reservation]{skipped: true}, err
	}
	err = postReservation(ctx, c, plan.Requests[0])
	// "Invalid user id" is about the caller or about the list. An update of nothing tells which.
	if plan.Requests[0].Users != nil && errors.Is(err, ErrForbidden) {
		switch empty := postReservation(quietly(ctx), c, api.V0044ReservationDescMsg{Name: &stored.Name}); {
		case empty == nil, errors.Is(empty, ErrConflict):
			return w, unknownReservationUser(err, req.Users)
		case !errors.Is(empty, ErrForbidden):
			return w, slurmerr.Recast(err, ErrForbidden, "a user in the list is unknown, or the caller may not change reservations")
		}
	}
	if err == nil && len(plan.Requests) > 1 {
		// After a refusal, the read-back finds which part was applied.
		if err = postReservation(ctx, c, plan.Requests[1]); err != nil && !errors.Is(err, ErrInvalid) && !errors.Is(err, ErrConflict) {
			return w, slurmerr.Recast(err, ErrOutcomeUnknown, "Slurm applied the first of the update's two requests, and the second failed")
		}
	}
	return written[types.V0044Reservation]{unmet: plan.Unmet}, err
}

func unknownReservationUser(cause error, users []string) error {
	e := slurmerr.Recast(cause, ErrInvalid, "users: the controller's host does not know one of %.200s", strings.Join(users, ", "))
	e.Fields = []string{"users"}
	return e
}

func postReservation(ctx context.Context, c *restClient, req api.V0044ReservationDescMsg) error {
	if req.Partition != nil && len(req.NodeList) == 0 {
		ctx = apiversion.Require(ctx, apiversion.Native, "before Slurm 25.11, a partition without a node_list ends slurmrestd; name the nodes")
	}
	r, err := reply.Decode[struct {
		reply.Envelope
		Echo []struct{} `json:"reservations"`
	}](c.api.SlurmV0044PostReservation(ctx, req))
	switch {
	case slurmerr.Has(err, 2016):
		return slurmerr.Recast(err, ErrConflict, "jobs or other reservations hold the nodes, or the partition has too few")
	case slurmerr.Has(err, 2036):
		return slurmerr.Recast(err, ErrInvalid, "Slurm does not allow these flags together, or with these nodes")
	case err == nil && len(r.Echo) == 0:
		return reply.Broken(true, "the reply names no reservation")
	}
	return err
}

func deleteReservation(ctx context.Context, c *restClient, stored *types.V0044Reservation, _ DeleteOptions) error {
	if !reservation.Addressable(stored.Name) {
		return slurmerr.Invalid("name", "slurmrestd would misread %q and could delete another reservation; use scontrol delete", stored.Name)
	}
	err := reply.Check(c.api.SlurmV0044DeleteReservation(ctx, stored.Name))
	if slurmerr.Has(err, 2053) { // it ended, or was deleted, since it was read
		return slurmerr.Recast(err, ErrNotFound, "")
	}
	return err
}
