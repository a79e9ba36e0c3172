package client

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func updateAssociation(ctx context.Context, c *restClient, stored *types.V0044Association, want *api.V0044Assoc, _ UpdateOptions) (w written[types.V0044Association], err error) {
	have := &stored.V0044Assoc
	if err := first(accounting.AssociationPatch(have, want)); err != nil {
		return w, err
	}
	if len(field.Set(want)) == 0 {
		return written[types.V0044Association]{skipped: true}, nil
	}
	post := ctx
	if deref(have.User) == "" && (want.ParentAccount != nil || want.Qos != nil || want.Default.Qos != nil) {
		below, err := checkSubtree(quietly(ctx), c, stored, want)
		if err != nil {
			return w, err
		}
		isChild := func(a types.V0044Association) bool {
			return strings.EqualFold(deref(a.ParentAccount), deref(have.Account))
		}
		if want.ParentAccount != nil && slices.ContainsFunc(below, isChild) {
			post = apiversion.MoveNestedAccount.On(ctx)
		}
	}
	sent, err := resolveAssociation(ctx, c, want)
	if err != nil {
		return w, err
	}
	if err := postAssociation(post, c, have, sent); err != nil {
		return w, err
	}
	return associationWritten(want), nil
}

// checkSubtree vets a patch that moves an account or changes its QoS. Slurm checks the default QoS
// of the account and its users, but would leave those of the accounts below unable to submit.
// It returns the subtree.
func checkSubtree(ctx context.Context, c *restClient, stored *types.V0044Association, patch *api.V0044Assoc) ([]types.V0044Association, error) {
	after, q := stored.V0044Assoc.DeepCopy(), assocQuery{cluster: stored.Cluster}
	field.Merge(after, patch)
	if !accounting.IsRoot(after) {
		parent, err := resolveParent(ctx, c, &stored.V0044Assoc, patch)
		if err != nil {
			return nil, err
		}
		after, q.account, q.below = accounting.InForce(after, parent), stored.Account, true
	}
	rows, err := q.send(ctx, c)
	stranded := accounting.Stranded(after, rows)
	if len(stranded) == 0 {
		return rows, err
	}
	// What is broken already must not block a repair.
	before, err := getAssociation(ctx, c, stored.GetKey(), GetOptions{Inherited: true})
	if err != nil {
		return nil, err
	}
	if fresh := sets.List(sets.New(stranded...).Delete(accounting.Stranded(&before.V0044Assoc, rows)...)); len(fresh) > 0 {
		return nil, slurmerr.Invalid("qos", "the default QoS of association %s would not be among its QoS; change that first", fresh[0])
	}
	return rows, nil
}

func associationWritten(patch *api.V0044Assoc) written[types.V0044Association] {
	return written[types.V0044Association]{unmet: func(stored *types.V0044Association) []string {
		return field.Differing(&stored.V0044Assoc, patch)
	}}
}

func postAssociation(ctx context.Context, c *restClient, have, sent *api.V0044Assoc) error {
	body := api.V0044Assoc{Cluster: have.Cluster, Account: have.Account, User: new(deref(have.User)), Partition: have.Partition}
	// Slurm removes the TRES limits that a write leaves out.
	body.Max.Tres = have.Max.Tres
	// Left out, an inherited QoS list would become the association's own. Empty, it changes nothing.
	body.Qos = []string{}
	field.Merge(&body, sent)
	err := reply.Check(c.api.SlurmdbV0044PostAssociations(ctx, api.V0044OpenapiAssocsResp{Associations: api.V0044AssocList{body}}))
	switch {
	case slurmerr.Has(err, 7011):
		return slurmerr.Recast(err, ErrInvalid, "the default QoS of the association, or of one of its users, would not be among its QoS")
	case errors.Is(err, ErrNotModified):
		return slurmerr.Recast(err, ErrForbidden, "Slurm changed nothing, as it does for a user who may not")
	}
	return err
}
