package apply

import (
	"context"
	"errors"
	"iter"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Execute takes the steps that are not done yet, and stops at the first that fails.
// It is [client.ErrConflict] if an object to create has come since the plan was made, or one to update has gone.
func (p *Plan) Execute(ctx context.Context) error {
	for _, err := range p.Run(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}

// Run is Execute with progress. After each step it yields the step's index in Steps
// and its result. It ends after a failure, or when the loop does.
func (p *Plan) Run(ctx context.Context) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for i := range p.Steps {
			step := &p.Steps[i]
			if step.Done {
				continue
			}
			err := p.take(ctx, step)
			if step.Done, step.Error = err == nil, ""; err != nil {
				step.Error = err.Error()
			}
			if !yield(i, err) || err != nil {
				return
			}
		}
	}
}

func (p *Plan) take(ctx context.Context, step *Step) (err error) {
	if p.client == nil || step.request == nil {
		return slurmerr.Label(slurmerr.New(client.ErrInvalid, "only a plan from NewPlan can be executed"), string(step.Action), step.Kind, step.Key)
	}
	obj := step.request.DeepCopyObject().(types.Object)
	switch step.Action {
	case Create:
		err = p.client.Create(ctx, obj, nil)
	case Update:
		err = p.client.Update(ctx, obj, nil)
	case Delete:
		if err = p.delete(ctx, obj, step.cascade); errors.Is(err, client.ErrNotFound) {
			return nil
		}
	}
	// Callers ignore both, and an object that someone else has made is not the plan's to overwrite.
	if errors.Is(err, client.ErrNotFound) || errors.Is(err, client.ErrAlreadyExists) {
		return slurmerr.Recast(err, client.ErrConflict, "it changed after the plan was made; plan again")
	}
	return err
}

func (p *Plan) delete(ctx context.Context, obj types.Object, cascade bool) error {
	if !cascade {
		return p.client.Delete(ctx, obj)
	}
	// A user's cascade is meant for the wckeys, and would also take an association that the plan has not seen.
	if _, isUser := obj.(*types.V0044User); isUser {
		user, err := client.Users(p.client).Get(ctx, obj.GetKey(), client.SkipCache)
		if err != nil {
			return err
		}
		if len(user.Associations) > 0 {
			return slurmerr.Label(conflict("it has gained an association since the plan was made; plan again"), "delete", "User", obj.GetKey())
		}
	}
	return p.client.Delete(ctx, obj, client.Cascade)
}
