// Package submit puts hooks in front of job submission, to fill in defaults and
// to refuse jobs, as admission webhooks do in Kubernetes.
//
// Hooks see every job and allocation that is created through the client, with
// what the script's #SBATCH lines ask for already in its fields. They do not see
// updates, nor calls through the client's API method.
package submit

import (
	"context"
	"errors"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/sbatch"
	"github.com/slurmclient/slurm-client/types"
)

// Job is a job on its way to Slurm.
type Job struct {
	// Script is the batch script. Changes to it have no effect.
	Script string
	// Components holds the job's description, or each of a heterogeneous job.
	// Hooks change the descriptions, which are copies, and not the slice.
	Components []*api.V0044JobDescMsg
	// Allocation says that the job has no script, and is to be granted resources.
	Allocation bool
}

// Hook is a pair of functions, either of which may be nil. An error stops the
// submission. The caller gets it as a client.ErrInvalid that also matches the
// error itself, unless it is a *client.Error or the context's.
type Hook struct {
	// Default changes the job. To override a directive, give its field another
	// value: a field that is unset is filled from the script again.
	Default func(context.Context, Job) error
	// Validate judges the job as it will be sent, after every hook's Default.
	Validate func(context.Context, Job) error
}

// NewClient returns c with the hooks, which run in order, in front of the creation of jobs.
func NewClient(c client.Client, hooks ...Hook) client.Client {
	return interceptor.NewClient(c, interceptor.Funcs{
		Create: func(ctx context.Context, c client.Client, obj types.Object, req any, opts ...client.CreateOption) error {
			given, _ := req.(*api.V0044JobSubmitReq)
			if value, ok := req.(api.V0044JobSubmitReq); ok {
				given = &value
			}
			if given == nil { // not a job, or a mistake that c names
				return c.Create(ctx, obj, req, opts...)
			}
			own := given.DeepCopy()
			if err := admit(ctx, own, client.NewCreateOptions(opts...).Allocation, hooks); err != nil {
				return slurmerr.Label(refusal(ctx, err), "create", "Job", "")
			}
			return c.Create(ctx, obj, *own, opts...)
		},
	})
}

func admit(ctx context.Context, req *api.V0044JobSubmitReq, allocation bool, hooks []Hook) error {
	view := func(req *api.V0044JobSubmitReq) Job {
		return Job{Script: jobdesc.Script(req), Components: jobdesc.Components(req), Allocation: allocation}
	}
	if err := sbatch.Merge(req); err != nil {
		return err
	}
	for _, h := range hooks {
		if h.Default != nil {
			if err := h.Default(ctx, view(req)); err != nil {
				return err
			}
		}
	}
	// On a copy, so that a wrapper further in can still change the fields that others follow from.
	final := req.DeepCopy()
	if err := sbatch.Apply(final); err != nil {
		return err
	}
	for _, h := range hooks {
		if h.Validate != nil {
			if err := h.Validate(ctx, view(final)); err != nil {
				return err
			}
		}
	}
	return nil
}

func refusal(ctx context.Context, err error) error {
	e := slurmerr.From(err)
	switch _, ours := errors.AsType[*client.Error](err); {
	case errors.Is(err, client.ErrNotFound):
		// From a look-up of the hook's. Callers ignore a NotFound.
		return slurmerr.Recast(err, client.ErrInvalid, "a hook needs something that does not exist")
	case !ours && e.Reason == nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err())):
		e.Reason = client.ErrInvalid
	}
	return e
}
