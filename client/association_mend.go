package client

import (
	"context"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

// mendAssociations corrects v0.0.42, where every association has the id 0. The lists of accounts and
// users have the real ones. Slurm 24.11 also calls some associations of accounts a user's default.
func mendAssociations(ctx context.Context, c *restClient, rows []types.V0044Association) error {
	for i := range rows {
		if deref(rows[i].User) == "" {
			rows[i].IsDefault = new(false)
		}
	}
	noID := func(a types.V0044Association) bool { return deref(a.Id) == 0 }
	if !slices.ContainsFunc(rows, noID) {
		return nil
	}
	accounts, err := accountsOf(quietly(ctx), c, rows)
	var known []api.V0044AssocShort
	for i := range accounts {
		known = append(known, accounts[i].Associations...)
	}
	if copyAssociationIDs(rows, known); err != nil || !slices.ContainsFunc(rows, noID) {
		return err
	}
	// An account does not list an association that spells its name in another letter case.
	users, err := allUsers(quietly(ctx), c, switchedOn(), nil)
	for i := range users {
		known = append(known, users[i].Associations...)
	}
	copyAssociationIDs(rows, known)
	return err
}

func copyAssociationIDs(rows []types.V0044Association, known []api.V0044AssocShort) {
	fold := func(key types.ObjectKey) string { return strings.ToLower(string(key)) }
	ids := make(map[string]*int64, len(known))
	for _, a := range known {
		ids[fold(types.AssociationKey(deref(a.Cluster), deref(a.Account), deref(a.User), deref(a.Partition)))] = a.Id
	}
	for i := range rows {
		if id := ids[fold(rows[i].GetKey())]; id != nil {
			rows[i].Id = id
		}
	}
}

// accountsOf returns at least the accounts of rows, with their associations.
func accountsOf(ctx context.Context, c *restClient, rows []types.V0044Association) ([]types.V0044Account, error) {
	name := deref(rows[0].Account)
	if !slices.ContainsFunc(rows, func(a types.V0044Association) bool { return deref(a.Account) != name }) {
		if account, err := getAccount(ctx, c, types.ObjectKey(name), switchedOn()); err == nil {
			return []types.V0044Account{*account}, nil
		}
	}
	all, err := allAccounts(ctx, c, switchedOn())
	return all, present(all, err)
}
