package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func (t nodes) UpdateMany(ctx context.Context, names []string, req api.V0044UpdateNodeMsg) (*types.V0044NodeList, error) {
	list, err := t.updateMany(ctx, sets.New(names...), &req)
	return list, slurmerr.Label(err, "update", "Node", "")
}

func (t nodes) updateMany(ctx context.Context, names sets.Set[string], req *api.V0044UpdateNodeMsg) (*types.V0044NodeList, error) {
	if err := checkManyNodes(names, req); err != nil {
		return nil, err
	}
	named := Matching(func(n *types.V0044Node) bool { return names.Has(n.Name) })
	before, err := t.List(ctx, named, SkipCache)
	if err != nil {
		return nil, err
	}
	bodies, err := planNodeUpdates(names, before.Items, req)
	if err != nil || len(bodies) == 0 {
		return result(before, err)
	}
	sent := 0
	refusal := act(ctx, t.c, "update", before, "", func(ctx context.Context, c *restClient) error {
		for ; sent < len(bodies); sent++ {
			if err := reply.Check(c.api.SlurmV0044PostNodes(ctx, *bodies[sent])); err != nil {
				return nodeRefusal(err)
			}
		}
		return nil
	})
	mayBePartial := errors.Is(refusal, ErrInvalid) || errors.Is(refusal, ErrConflict)
	if refusal != nil && sent == 0 && !mayBePartial || errors.Is(refusal, ErrOutcomeUnknown) {
		return nil, refusal
	}
	after, err := t.List(ctx, named, RefreshCache)
	if err != nil {
		return nil, slurmerr.Recast(err, ErrOutcomeUnknown, "Slurm may have applied the update, but reading it back failed")
	}
	return result(after, judgeNodeUpdates(req, before.Items, after.Items, refusal))
}

func checkManyNodes(names sets.Set[string], req *api.V0044UpdateNodeMsg) error {
	for name := range names {
		if err := nodeconf.CheckName(name); err != nil {
			return err
		}
	}
	switch {
	case req.Name != nil:
		return slurmerr.Invalid("name", "must be unset; the names are an argument of their own")
	case req.Address != nil || req.Hostname != nil:
		return slurmerr.New(ErrInvalid, "an address or a hostname belongs to one node; set it with Update")
	}
	if err := field.Validate(req); err != nil {
		return err
	}
	return checkNodeUpdate(req)
}

// planNodeUpdates returns one request for each set of nodes that need the same one.
func planNodeUpdates(names sets.Set[string], stored []types.V0044Node, req *api.V0044UpdateNodeMsg) ([]*api.V0044UpdateNodeMsg, error) {
	var bodies []*api.V0044UpdateNodeMsg
	alike, missing := map[[2]string]*api.V0044UpdateNodeMsg{}, names.Clone()
	for i := range stored {
		missing.Delete(stored[i].Name)
		body, err := nodeUpdateBody(&stored[i], *req)
		if err != nil {
			return nil, err
		}
		if len(field.Set(&body)) == 0 {
			continue
		}
		// Only these two parts of a body depend on the node.
		key := [2]string{nodeVerb(&body), strings.Join(body.FeaturesAct, ",")}
		if alike[key] == nil {
			alike[key], bodies = &body, append(bodies, &body)
		}
		alike[key].Name = append(alike[key].Name, stored[i].Name)
	}
	// Slurm would update the others, and then fail.
	if len(missing) > 0 {
		return nil, slurmerr.New(ErrNotFound, "nothing was changed, because of %.300s", strings.Join(sets.List(missing), ", "))
	}
	return bodies, nil
}

// judgeNodeUpdates tells success, refusal and partial success apart.
func judgeNodeUpdates(req *api.V0044UpdateNodeMsg, before, after []types.V0044Node, refusal error) error {
	unmet := func(all []types.V0044Node) (fields []string) {
		for i := range all {
			for _, name := range unmetNodeFields(req, &all[i], refusal, false) {
				fields = append(fields, all[i].Name+"."+name)
			}
		}
		return fields
	}
	fields := unmet(after)
	switch {
	case refusal == nil && len(fields) == 0:
		return nil
	case refusal == nil:
		refusal = &Error{}
	case slices.Equal(fields, unmet(before)):
		return refusal
	}
	e := slurmerr.Recast(refusal, ErrPartial, "Slurm applied only part of the update")
	if e.Fields = fields; len(fields) > 0 {
		e.Message += fmt.Sprintf("; it left out %.300s", strings.Join(fields, ", "))
	}
	return e
}
