package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func createAssociation(ctx context.Context, c *restClient, key types.ObjectKey, want *api.V0044Assoc, _ CreateOptions) (w written[types.V0044Association], err error) {
	have, err := blankAssociation(quietly(ctx), c, key)
	if err != nil {
		return w, err
	}
	if err := first(accounting.AssociationPatch(have, want)); err != nil {
		return w, err
	}
	parent, err := resolveParent(quietly(ctx), c, have, want)
	if err != nil {
		return w, err
	}
	have.Cluster = parent.Cluster
	sent, err := resolveAssociation(ctx, c, want)
	if err != nil {
		return w, err
	}
	whole := have.DeepCopy()
	field.Merge(whole, want)
	if err := accounting.CheckDefaultQos(accounting.InForce(whole, parent)); err != nil {
		return w, err
	}
	if err := addAssociation(ctx, c, have, sent); err != nil {
		return w, err
	}
	if deref(want.IsDefault) {
		afterCreate(ctx, postAssociation(ctx, c, have, sent))
	}
	if len(have.Flags) > 0 {
		want.Flags = have.Flags
		afterCreate(ctx, spreadAccountFlags(ctx, c, *have.Account))
	}
	return associationWritten(want), nil
}

// blankAssociation returns what Slurm makes for key. It looks up the account and the user, which Slurm
// would create unasked, and takes their spelling: Slurm loses track of an association with another.
func blankAssociation(ctx context.Context, c *restClient, key types.ObjectKey) (*api.V0044Assoc, error) {
	named, err := parseKey[types.V0044Association](key)
	if err != nil {
		return nil, err
	}
	account, err := getAccount(ctx, c, types.ObjectKey(*named.Account), nil)
	if err != nil {
		return nil, mustExist(err, "account", "account", types.ObjectKey(*named.Account))
	}
	if userKey := types.ObjectKey(*named.User); userKey != "" {
		user, err := getUser(ctx, c, userKey, nil)
		if err != nil {
			return nil, mustExist(err, "user", "user", userKey)
		}
		named.User = user.Name
	}
	a := accounting.NewAssociation(*named.Cluster, deref(account.Name), *named.User, *named.Partition)
	if accounting.IsRoot(a) {
		return nil, mustExist(ErrNotFound, "cluster", "cluster", types.ObjectKey(*a.Cluster))
	}
	if *a.User == "" && slices.Contains(account.Flags, api.V0044AccountFlagsUsersAreCoords) {
		a.Flags = append(a.Flags, api.V0044AssocFlagsUsersAreCoords)
	}
	return a, nil
}

// resolveParent returns the limits in force above have, once patch is applied. Slurm ignores
// a parent that is missing or that makes a loop, and with it the whole write.
func resolveParent(ctx context.Context, c *restClient, have, patch *api.V0044Assoc) (*api.V0044Assoc, error) {
	path, name := "parent_account", cmp.Or(patch.ParentAccount, have.ParentAccount)
	if deref(have.User) != "" {
		path, name = "account", have.Account
	}
	key := types.AssociationKey(deref(have.Cluster), deref(name), "", "")
	parent, err := getAssociation(ctx, c, key, GetOptions{Inherited: true})
	switch {
	case err != nil:
		return nil, mustExist(err, path, "association", key)
	case have.Id != nil && accounting.Within(&parent.V0044Assoc, have):
		return nil, slurmerr.Invalid(path, "%q is the account itself, or lies below it", deref(name))
	case patch.ParentAccount != nil:
		patch.ParentAccount = parent.Account
	}
	return &parent.V0044Assoc, nil
}

// resolveAssociation spells the TRES and the QoS of patch as they will read back, and returns it in the form to send.
func resolveAssociation(ctx context.Context, c *restClient, patch *api.V0044Assoc) (*api.V0044Assoc, error) {
	if err := checkTracked(ctx, c, patch); err != nil {
		return nil, err
	}
	sent := patch.DeepCopy()
	if !accounting.NamesQos(patch) {
		return sent, nil
	}
	all, err := allQos(ctx, c)
	if err != nil {
		return nil, err
	}
	ids, problems := accounting.ResolveQos(patch, all)
	field.Merge(sent, ids)
	return sent, first(problems)
}

// addAssociation avoids POST /associations, which writes nothing, or a row without a parent, for a new account.
func addAssociation(ctx context.Context, c *restClient, blank, sent *api.V0044Assoc) error {
	clusters, accounts, set := []string{*blank.Cluster}, []string{*blank.Account}, accounting.RecSet(sent)
	if *blank.User == "" {
		cond := api.V0044AccountsAddCond{Clusters: clusters, Accounts: accounts, Association: set}
		return added(c.api.SlurmdbV0044PostAccountsAssociation(ctx, api.V0044OpenapiAccountsAddCondResp{AssociationCondition: cond}))
	}
	cond := api.V0044UsersAddCond{Clusters: clusters, Accounts: accounts, Users: []string{*blank.User}, Association: set}
	if *blank.Partition != "" {
		cond.Partitions = []string{*blank.Partition}
	}
	return addUserAssociations(ctx, c, api.V0044OpenapiUsersAddCondResp{AssociationCondition: cond})
}

func addUserAssociations(ctx context.Context, c *restClient, body api.V0044OpenapiUsersAddCondResp) error {
	// Slurm requires the "user" object, which the bindings leave out when it is empty.
	body.User.Adminlevel = []api.V0044UserShortAdminlevel{api.V0044UserShortAdminlevelNotSet}
	return added(c.api.SlurmdbV0044PostUsersAssociation(ctx, nil, body))
}

// added checks the reply to an add, where 304 means that another writer was first.
func added(resp *http.Response, err error) error {
	if err = reply.Check(resp, err); errors.Is(err, ErrNotModified) {
		return ErrAlreadyExists
	}
	return err
}

// spreadAccountFlags writes an account's flags again: Slurm copies them only to the associations that it has by then.
func spreadAccountFlags(ctx context.Context, c *restClient, name string) error {
	account, err := getAccount(ctx, c, types.ObjectKey(name), switchedOn())
	if err != nil {
		return err
	}
	return postAccount(ctx, c, accountBody(&account.V0044Account, &api.V0044Account{Flags: account.Flags}))
}
