package client

import (
	"context"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/types"
)

// mendAssociations corrects v0.0.42, where every association has the id 0. An account's own
// list has the real ones. Slurm 24.11 also calls some associations of accounts a user's default.
func mendAssociations(ctx context.Context, c *restClient, rows []types.V0044Association) error {
	if !slices.ContainsFunc(rows, func(a types.V0044Association) bool { return deref(a.Id) == 0 }) {
		return nil
	}
	accounts, err := accountsOf(quietly(ctx), c, rows)
	fold := func(key types.ObjectKey) string { return strings.ToLower(string(key)) }
	ids := make(map[string]*int64, len(rows))
	for i := range accounts {
		for _, a := range accounts[i].Associations {
			ids[fold(types.AssociationKey(deref(a.Cluster), deref(a.Account), deref(a.User), deref(a.Partition)))] = a.Id
		}
	}
	for i := range rows {
		if id := ids[fold(rows[i].GetKey())]; id != nil {
			rows[i].Id = id
		}
		if deref(rows[i].User) == "" {
			rows[i].IsDefault = new(false)
		}
	}
	return err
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
