package client

import (
	"context"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

type removedAssociationsReply struct {
	reply.Envelope
	Removed []string `json:"removed_associations"`
}

// deleteAssociation filters by cluster and id alone, and checks both: Slurm takes an empty or
// unreadable filter for none, and then deletes every association.
func deleteAssociation(ctx context.Context, c *restClient, stored *types.V0044Association, o DeleteOptions) error {
	a := &stored.V0044Assoc
	cluster, id := accountingFilter(deref(a.Cluster)), new(strconv.FormatInt(deref(a.Id), 10))
	switch {
	case accounting.BuiltIn(a):
		return rootStays()
	case cluster == nil:
		return slurmerr.Invalid("cluster", "slurmrestd would misread %q; delete the association with sacctmgr", deref(a.Cluster))
	case deref(a.Id) <= 0:
		return reply.Broken(false, "the reply gives the association no id")
	}
	// The singular endpoint removes one association or none, so no race can widen it.
	one := &api.SlurmdbV0044DeleteAssociationParams{Cluster: cluster, Id: id}
	r, err := reply.Decode[removedAssociationsReply](c.api.SlurmdbV0044DeleteAssociation(
		apiversion.Require(ctx, apiversion.Native, "older releases do not look below it"), one))
	if apiversion.TooOld(err) {
		if err := checkLeaf(ctx, c, a, o); err != nil {
			return err
		}
		r, err = reply.Decode[removedAssociationsReply](c.api.SlurmdbV0044DeleteAssociation(ctx, one))
	}
	if !slurmerr.Has(err, 9210) {
		return removedAny(r.Removed, err)
	}
	if accounting.Overreaches(a) {
		if err := checkBystanders(ctx, c, assocQuery{}, accounting.DeletedWith(a), a); err != nil {
			return err
		}
	}
	if !o.Cascade {
		return needsCascade("another association lies below it")
	}
	r, err = reply.Decode[removedAssociationsReply](c.api.SlurmdbV0044DeleteAssociations(ctx,
		&api.SlurmdbV0044DeleteAssociationsParams{Cluster: cluster, Id: id}))
	return removedAny(r.Removed, err)
}

// checkLeaf guards older releases. Slurm 24.11 removes an association without what lies
// below it, and the orphans then hang sacctmgr.
func checkLeaf(ctx context.Context, c *restClient, a *api.V0044Assoc, o DeleteOptions) error {
	all, err := assocQuery{}.send(quietly(ctx), c)
	if err == nil {
		err = accounting.CheckBystanders(accounting.DeletedWith(a), []*api.V0044Assoc{a}, all)
	}
	below := slices.IndexFunc(all, func(other types.V0044Association) bool {
		return deref(other.Id) != *a.Id && accounting.Within(&other.V0044Assoc, a)
	})
	switch {
	case err != nil || below < 0:
		return err
	case o.Cascade:
		return slurmerr.New(ErrUnsupported, "before API %s, what lies below it must be deleted first, such as association %s", apiversion.Native, all[below].GetKey())
	}
	return slurmerr.New(ErrConflict, "association %s lies below it; delete that first", all[below].GetKey())
}

// checkOwnerDelete vets the delete of an account or a user.
func checkOwnerDelete(ctx context.Context, c *restClient, owner accounting.Owner, o DeleteOptions) error {
	name := owner.Account + owner.User
	if strings.EqualFold(name, accounting.Root) {
		return rootStays()
	}
	if err := accounting.CheckDeletable(name); err != nil {
		return err
	}
	candidates, err := assocQuery{account: &owner.Account, user: &owner.User}.send(quietly(ctx), c)
	if err != nil {
		return err
	}
	var tops []*api.V0044Assoc
	for i := range candidates {
		if a := &candidates[i]; owner.Owns(&a.V0044Assoc) {
			if !o.Cascade {
				return needsCascade("it has association %s", a.GetKey())
			}
			tops = append(tops, &a.V0044Assoc)
		}
	}
	switch {
	case owner.Overreaches():
		return checkBystanders(ctx, c, assocQuery{}, owner.DeletedWith(), tops...)
	case owner.Account != "":
		return checkBystanders(ctx, c, assocQuery{partition: &name}, owner.DeletedWith(), tops...)
	}
	return nil
}

// checkBystanders refuses a delete that would reach beyond tops and what lies below them. q asks for all that it could reach.
func checkBystanders(ctx context.Context, c *restClient, q assocQuery, deleted func(*api.V0044Assoc) bool, tops ...*api.V0044Assoc) error {
	rows, err := q.send(quietly(ctx), c)
	if err != nil {
		return err
	}
	return accounting.CheckBystanders(deleted, tops, rows)
}
