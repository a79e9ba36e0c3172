package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
)

// revokeStale ends the roles that a write to an account should have ended, and reports whether there were any.
//
// Under UsersAreCoords, slurmdbd's cache sooner or later holds the account's users as direct coordinators,
// and keeps them so when the flag or their association has gone. Removing them does nothing, since the
// database has no such role. Granting them any role, here on a scratch account, makes it read theirs anew.
func revokeStale(ctx context.Context, c *restClient, before, patch *api.V0044Account) (bool, error) {
	kept := patch
	if patch.Flags != nil && len(patch.Flags) == 0 {
		kept = &api.V0044Account{} // any of them may be stale
	} else if patch.Coordinators == nil {
		return false, nil
	}
	if len(accounting.Surplus(before, kept)) == 0 && len(before.Flags) == 0 {
		return false, nil
	}
	after, err := getAccount(quietly(ctx), c, accountName(before), switchedOn())
	if err != nil {
		return false, err
	}
	stale := accounting.Surplus(&after.V0044Account, kept)
	if len(stale) == 0 {
		return false, nil
	}
	scratch := accounting.NewAccount(accounting.ScratchAccount)
	for _, coordinator := range after.Coordinators {
		if slices.Contains(stale, strings.ToLower(deref(coordinator.Name))) {
			scratch.Coordinators = append(scratch.Coordinators, coordinator)
		}
	}
	// If cancelled in flight, the create could reach Slurm after the delete.
	ctx, cancel := outlive(ctx)
	defer cancel()
	err = postAccount(ctx, c, scratch)
	if left := removeAccount(ctx, c, accounting.ScratchAccount); !errors.Is(left, ErrNotModified) {
		err = cmp.Or(err, left)
	}
	return true, err
}
