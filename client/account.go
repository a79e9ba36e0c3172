package client

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// AccountInterface reads and writes accounts. Writing needs Slurm's Operator level.
//
// Create makes only the record; an association places the account in a cluster,
// under its parent. The description and the organization default to the name.
//
// Coordinators lists the direct coordinators, which a request replaces, and with
// Direct false those that Slurm derives, which a request ignores. Each must be a
// user. Associations is ignored.
//
// Delete refuses root. Without [Cascade] it is [ErrConflict] while the account has
// an association; with it, every association below the account goes too. Either way it is
// [ErrConflict] if Slurm would take unrelated associations along: those with a partition of the
// same name, and those of an account that matches if "_" is any character.
type AccountInterface interface {
	Reader[types.V0044Account, types.V0044AccountList]
	Writer[types.V0044Account, api.V0044Account, api.V0044Account]
}

// Accounts returns the accessor for accounts.
func Accounts(c Client) AccountInterface {
	return typed[types.V0044Account, types.V0044AccountList, api.V0044Account, api.V0044Account]{c}
}

var accountKind = &resource[types.V0044Account, *types.V0044Account, api.V0044Account, api.V0044Account]{
	get: func(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044Account, error) {
		return getAccount(ctx, c, key, switchedOn())
	},
	list: func(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Account, types.ListMeta, error) {
		all, err := allAccounts(ctx, c, switchedOn())
		return all, types.ListMeta{}, err
	},
	create:    createAccount,
	update:    updateAccount,
	delete:    deleteAccount,
	createKey: accountName,
	updateKey: accountName,
	embedded:  func(a *types.V0044Account) *api.V0044Account { return &a.V0044Account },
}

func accountName(a *api.V0044Account) types.ObjectKey { return types.ObjectKey(deref(a.Name)) }

type accountsReply struct {
	reply.Envelope
	Accounts []types.V0044Account `json:"accounts"`
}

// getAccount leaves out the associations and the coordinators if details is nil.
func getAccount(ctx context.Context, c *restClient, key types.ObjectKey, details *string) (*types.V0044Account, error) {
	return getMember(key, func(name string) ([]types.V0044Account, error) {
		params := &api.SlurmdbV0044GetAccountParams{WithAssocs: details, WithCoords: details}
		r, err := reply.Decode[accountsReply](c.api.SlurmdbV0044GetAccount(ctx, name, params))
		return r.Accounts, err
	}, func() ([]types.V0044Account, error) { return allAccounts(ctx, c, details) })
}

func allAccounts(ctx context.Context, c *restClient, details *string) ([]types.V0044Account, error) {
	params := &api.SlurmdbV0044GetAccountsParams{WithAssociations: details, WithCoordinators: details}
	r, err := reply.List(ctx, func(r *accountsReply) *[]types.V0044Account { return &r.Accounts }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmdbV0044GetAccounts(ctx, params) })
	return r.Accounts, err
}

func createAccount(ctx context.Context, c *restClient, key types.ObjectKey, want *api.V0044Account, _ CreateOptions) (w written[types.V0044Account], err error) {
	name := string(key)
	// Package apply makes the scratch account through this verb.
	if err := accounting.CheckMemberName(name); err != nil && name != accounting.ScratchAccount {
		return w, err
	}
	have := accounting.NewAccount(name)
	if err := prepareAccount(ctx, c, have, want); err != nil {
		return w, err
	}
	// Slurm refuses empty texts in a new account, but takes them in an update.
	body := accountBody(have, want)
	initial := *body
	initial.Description, initial.Organization = new(cmp.Or(*body.Description, name)), new(cmp.Or(*body.Organization, name))
	if err := postAccount(ctx, c, &initial); err != nil {
		return w, err
	}
	if *body.Description == "" || *body.Organization == "" {
		afterCreate(ctx, postAccount(ctx, c, body))
	}
	return accountWritten(want), nil
}

func updateAccount(ctx context.Context, c *restClient, stored *types.V0044Account, want *api.V0044Account, _ UpdateOptions) (w written[types.V0044Account], err error) {
	namesCoordinators := want.Coordinators != nil
	if err := prepareAccount(ctx, c, &stored.V0044Account, want); err != nil {
		return w, err
	}
	if len(field.Set(want)) == 0 {
		return written[types.V0044Account]{skipped: true}, nil
	}
	if err := recallFlag(ctx, c, &stored.V0044Account, want); err != nil {
		return w, err
	}
	body := accountBody(&stored.V0044Account, want)
	if err := postAccount(ctx, c, body); err != nil {
		return w, err
	}
	revoked, err := revokeStale(ctx, c, &stored.V0044Account, want)
	if err == nil && revoked && namesCoordinators {
		err = postAccount(ctx, c, body) // Slurm has skipped those who seemed to have the role
	}
	if err != nil {
		return w, partial(err, []string{"coordinators"})
	}
	return accountWritten(want), nil
}

// prepareAccount turns want into a patch that Slurm will honour.
func prepareAccount(ctx context.Context, c *restClient, have, want *api.V0044Account) error {
	if err := first(accounting.AccountPatch(have, want)); err != nil {
		return err
	}
	// Slurm stores an unknown coordinator unseen, for whoever later gets that name.
	known := accounting.Coordinators(have)
	for i, coordinator := range want.Coordinators {
		if slices.Contains(known, *coordinator.Name) {
			continue
		}
		key := types.ObjectKey(*coordinator.Name)
		user, err := getUser(quietly(ctx), c, key, nil)
		if err != nil {
			return mustExist(err, "coordinators", "user", key)
		}
		want.Coordinators[i].Name = user.Name
	}
	return nil
}

// accountBody repeats what the patch leaves out: Slurm needs both texts, and removes unlisted coordinators.
func accountBody(have, patch *api.V0044Account) *api.V0044Account {
	body := &api.V0044Account{
		Name: have.Name, Description: new(deref(have.Description)), Organization: new(deref(have.Organization)),
		Coordinators: accounting.CoordList(accounting.Coordinators(have)),
	}
	field.Merge(body, patch)
	if clearsFlag(body) {
		body.Flags = []api.V0044AccountFlags{api.V0044AccountFlagsNoUsersAreCoords} // Slurm ignores []
	}
	return body
}

func accountWritten(patch *api.V0044Account) written[types.V0044Account] {
	return written[types.V0044Account]{unmet: func(stored *types.V0044Account) []string {
		rest := *patch
		rest.Coordinators = nil
		fields := field.Differing(&stored.V0044Account, &rest)
		if patch.Coordinators != nil && !accounting.HasCoordinators(&stored.V0044Account, patch) {
			fields = append(fields, "coordinators")
		}
		return fields
	}}
}

func postAccount(ctx context.Context, c *restClient, a *api.V0044Account) error {
	return reply.Check(c.api.SlurmdbV0044PostAccounts(ctx, api.V0044OpenapiAccountsResp{Accounts: api.V0044AccountList{*a}}))
}

func deleteAccount(ctx context.Context, c *restClient, stored *types.V0044Account, o DeleteOptions) error {
	name := deref(stored.Name)
	if err := checkOwnerDelete(ctx, c, accounting.Owner{Account: name}, o); err != nil {
		return err
	}
	if len(stored.Associations) == 0 {
		return removeAccount(ctx, c, name)
	}
	// slurmdbd would go on holding them as coordinators, also of a new account with the name.
	members, err := flaggedMembers(ctx, c, name)
	if err != nil {
		return err
	}
	if err := removeAccount(ctx, c, name); err != nil || len(members) == 0 {
		return err
	}
	if err := refreshRoles(ctx, c, members); err != nil {
		return partial(slurmerr.Recast(err, nil, "the account is gone, but its users may keep their roles until slurmdbd restarts"), []string{"coordinators"})
	}
	return nil
}

func removeAccount(ctx context.Context, c *restClient, name string) error {
	r, err := reply.Decode[struct {
		reply.Envelope
		Removed []string `json:"removed_accounts"`
	}](c.api.SlurmdbV0044DeleteAccount(ctx, name))
	return removedAny(r.Removed, err)
}
