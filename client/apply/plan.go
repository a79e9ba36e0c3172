package apply

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Plan is the writes that would make Slurm match the desired objects.
type Plan struct {
	// Steps are in the order in which Execute takes them.
	Steps []Step `json:"steps"`

	client client.Client
}

// Action is what a step does to its object.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
)

// Step is one write.
type Step struct {
	Action Action          `json:"action"`
	Kind   string          `json:"kind"`
	Key    types.ObjectKey `json:"key"`
	// Changes lists the fields that differ from the stored object, or from a new one's defaults.
	Changes []Change `json:"changes,omitempty"`
	// Done records that Execute has carried the step out.
	Done bool `json:"done"`

	// desired has every field set.
	desired types.Object
}

// Change is one field of a step. Its values are written for people.
type Change struct {
	// Path is the field's JSON keys, joined by dots.
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// NewPlan compares the desired objects, in any order, with what Slurm stores.
// It only reads, and does not change or keep its arguments. If the objects
// cannot be applied, the error joins a *client.Error for each mistake.
func NewPlan(ctx context.Context, c client.Client, desired []types.Object) (*Plan, error) {
	var p planner
	var qos []*types.V0044Qos
	for i, obj := range desired {
		if object.IsNil(obj) {
			p.problems = append(p.problems, slurmerr.Label(slurmerr.New(client.ErrInvalid, "object %d is nil", i), "plan", "", ""))
		} else if q, ok := obj.(*types.V0044Qos); ok {
			qos = append(qos, q.DeepCopy())
		} else {
			p.refuse(obj, slurmerr.New(client.ErrUnsupported, "this kind cannot be applied"))
		}
	}
	if err := p.planQos(ctx, c, qos); err != nil {
		return nil, err
	}
	if len(p.problems) > 0 {
		return nil, errors.Join(p.problems...)
	}
	return &Plan{Steps: p.steps, client: c}, nil
}

// planner collects steps and mistakes.
type planner struct {
	steps    []Step
	problems []error
}

func (p *planner) refuse(obj types.Object, problems ...error) {
	for _, err := range problems {
		if err != nil {
			p.problems = append(p.problems, slurmerr.Label(err, "plan", object.Kind(obj), obj.GetKey()))
		}
	}
}

// Empty reports whether Slurm already matches.
func (p *Plan) Empty() bool { return len(p.Steps) == 0 }

// String lists each step with its fields.
func (p *Plan) String() string {
	if p.Empty() {
		return "No changes.\n"
	}
	var b strings.Builder
	for _, step := range p.Steps {
		fmt.Fprintf(&b, "%s %s %s\n", step.Action, step.Kind, step.Key)
		for _, c := range step.Changes {
			if step.Action == Create {
				fmt.Fprintf(&b, "    %s: %s\n", c.Path, c.New)
			} else {
				fmt.Fprintf(&b, "    %s: %s -> %s\n", c.Path, c.Old, c.New)
			}
		}
	}
	return b.String()
}

// Execute takes the steps that are not done yet, and stops at the first that fails.
func (p *Plan) Execute(ctx context.Context) error {
	for i := range p.Steps {
		step := &p.Steps[i]
		if step.Done {
			continue
		}
		if err := p.take(ctx, step); err != nil {
			return err
		}
		step.Done = true
	}
	return nil
}

func (p *Plan) take(ctx context.Context, step *Step) error {
	obj := step.desired.DeepCopyObject().(types.Object)
	if step.Action == Create {
		// It may exist by now, as after a create whose reply was lost.
		if err := p.client.Create(ctx, obj, nil); !errors.Is(err, client.ErrAlreadyExists) {
			return err
		}
	}
	err := p.client.Update(ctx, obj, nil)
	if errors.Is(err, client.ErrNotFound) {
		// Callers ignore ErrNotFound, and the object is still wanted.
		return slurmerr.Recast(err, client.ErrConflict, "it changed after the plan was made; plan again")
	}
	return err
}
