package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
)

// recallFlag sets UsersAreCoords once more before a patch clears it.
//
// The flag acts through the account's associations, and slurmdbd clears it only from those that have it in
// its cache. A change to a limit that they inherit wipes it there, and their users would stay coordinators.
func recallFlag(ctx context.Context, c *restClient, have, patch *api.V0044Account) error {
	if !clearsFlag(patch) {
		return nil
	}
	return postAccount(ctx, c, accountBody(have, &api.V0044Account{Flags: []api.V0044AccountFlags{api.V0044AccountFlagsUsersAreCoords}}))
}

func clearsFlag(patch *api.V0044Account) bool { return patch.Flags != nil && len(patch.Flags) == 0 }

// revokeStale ends the roles that a write to an account should have ended, and reports whether there were any.
//
// Under UsersAreCoords, slurmdbd's cache sooner or later holds the account's users as direct coordinators,
// and keeps them so when the flag or the account has gone. Removing them does nothing, since the
// database has no such role.
func revokeStale(ctx context.Context, c *restClient, before, patch *api.V0044Account) (bool, error) {
	kept := patch
	if clearsFlag(patch) {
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
	var users []string
	for _, coordinator := range after.Coordinators {
		if name := deref(coordinator.Name); slices.Contains(stale, strings.ToLower(name)) {
			users = append(users, name)
		}
	}
	return true, refreshRoles(ctx, c, users)
}

// flaggedMembers returns the users of those accounts, at and below one, that have UsersAreCoords.
func flaggedMembers(ctx context.Context, c *restClient, account string) ([]string, error) {
	rows, err := assocQuery{account: &account, below: true}.send(quietly(ctx), c)
	flagged, users := sets.New[string](), sets.New[string]()
	for i := range rows {
		if slices.Contains(rows[i].Flags, api.V0044AssocFlagsUsersAreCoords) {
			flagged.Insert(strings.ToLower(deref(rows[i].Account)))
		}
	}
	for i := range rows {
		if user := deref(rows[i].User); user != "" && flagged.Has(strings.ToLower(deref(rows[i].Account))) {
			users.Insert(user)
		}
	}
	return sets.List(users), err
}

// refreshRoles makes slurmdbd read the users' roles anew, by granting them one on a scratch account.
func refreshRoles(ctx context.Context, c *restClient, users []string) error {
	scratch := accounting.NewAccount(accounting.ScratchAccount)
	scratch.Coordinators = accounting.CoordList(users)
	// If cancelled in flight, the create could reach Slurm after the delete.
	ctx, cancel := outlive(ctx)
	defer cancel()
	err := postAccount(ctx, c, scratch)
	if left := removeAccount(ctx, c, accounting.ScratchAccount); !errors.Is(left, ErrNotModified) {
		err = cmp.Or(err, left)
	}
	return err
}
