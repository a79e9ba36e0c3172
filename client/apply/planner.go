package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Option changes what NewPlan does. [Prune] is one.
type Option interface{ applyTo(*planner) }

// NewPlan compares the desired objects, in any order, with what Slurm stores.
// It only reads, and does not change or keep its arguments. If the objects
// cannot be applied, the error joins a *client.Error for each mistake.
func NewPlan(ctx context.Context, c client.Client, desired []types.Object, opts ...Option) (*Plan, error) {
	p := &planner{steps: []Step{}, suspects: map[string]bool{}}
	for _, opt := range opts {
		if opt != nil {
			opt.applyTo(p)
		}
	}
	onlyQos := len(opts) == 0 && !slices.ContainsFunc(desired, func(obj types.Object) bool {
		_, isQos := obj.(*types.V0044Qos)
		return !isQos
	})
	var err error
	if p.site, err = readSite(ctx, c, onlyQos); err != nil {
		return nil, err
	}
	p.register(desired)
	if err := p.readOldFlag(ctx, c); err != nil {
		return nil, err
	}
	p.orderForOldFlag()
	p.resolveTree()
	p.markPruned()
	if err := p.checkPartitions(ctx, c); err != nil {
		return nil, err
	}
	p.planQos()
	p.planUsers()
	p.planAccounts()
	p.resolveAssociations()
	p.chooseDefaults()
	p.checkPruned()
	// Only a goal that is sound has a way to it.
	if len(p.problems) == 0 {
		records := p.planEarlyDeletes()
		p.planAssociations()
		p.planLateCoordinators()
		p.planFlagRenewals()
		p.noteWideFlags()
		p.planRoleRefresh()
		p.planLateDeletes(records)
		if err := p.checkRelease(ctx, c); err != nil {
			return nil, err
		}
	}
	if len(p.problems) > 0 {
		return nil, errors.Join(p.problems...)
	}
	return &Plan{Steps: p.steps, Notes: p.notes, client: c}, nil
}

// planner collects steps and mistakes. Each step also changes its model of the site, so that the next is planned on what it will meet.
type planner struct {
	*site
	prune Prune
	// roles holds each account's flag and direct coordinators, by lower-case name.
	roles map[string]*roles
	// oldFlag means that UsersAreCoords works as on Slurm 24.11.
	oldFlag bool
	// suspects holds the users whose roles slurmdbd may have cached wrongly.
	suspects map[string]bool
	steps    []Step
	notes    []Note
	problems []error
}

func (p *planner) register(desired []types.Object) {
	for i, obj := range desired {
		if object.IsNil(obj) {
			p.problems = append(p.problems, slurmerr.Label(slurmerr.New(client.ErrInvalid, "object %d is nil", i), "plan", "", ""))
			continue
		}
		switch obj := obj.(type) {
		case *types.V0044Qos:
			p.refuse(obj, p.qos.want(obj, accounting.CheckName))
		case *types.V0044Account:
			p.refuse(obj, p.accounts.want(obj, accounting.CheckMemberName))
		case *types.V0044User:
			p.refuse(obj, p.users.want(obj, accounting.CheckMemberName))
		case *types.V0044Association:
			p.refuse(obj, p.tree.want(obj))
		default:
			p.refuse(obj, slurmerr.New(client.ErrUnsupported, "only QoS, accounts, users and associations can be applied"))
		}
	}
}

// add appends a step, and returns it for the caller to finish.
func (p *planner) add(action Action, request types.Object, changes []Change) *Step {
	p.steps = append(p.steps, Step{
		Action: action, Kind: object.Kind(request), Key: request.GetKey(), Changes: changes,
		request: request.DeepCopyObject().(types.Object),
	})
	return &p.steps[len(p.steps)-1]
}

// write adds the step that creates an object, or that changes one if anything differs.
func (p *planner) write(exists bool, request types.Object, changes []Change) {
	if !exists {
		p.add(Create, request, changes)
	} else if len(changes) > 0 {
		p.add(Update, request, changes)
	}
}

func (p *planner) note(obj types.Object, path, format string, args ...any) {
	p.notes = append(p.notes, Note{Kind: object.Kind(obj), Key: obj.GetKey(), Field: path, Message: fmt.Sprintf(format, args...)})
}

// refuse records the problems that are not nil, and reports whether there was any.
func (p *planner) refuse(obj types.Object, problems ...error) bool {
	before := len(p.problems)
	for _, err := range problems {
		if err != nil {
			p.problems = append(p.problems, slurmerr.Label(err, "plan", object.Kind(obj), obj.GetKey()))
		}
	}
	return len(p.problems) > before
}

func conflict(format string, args ...any) error {
	return slurmerr.New(client.ErrConflict, format, args...)
}

func deref[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}

// fold returns a name as Slurm compares it.
func fold(name *string) string { return strings.ToLower(deref(name)) }
