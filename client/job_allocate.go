package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// withdrawTimeout bounds how long an allocation's withdrawal outlives the call's context.
const withdrawTimeout = 10 * time.Second

func prepareAllocation(req *api.V0044JobSubmitReq) error {
	if req.Script != nil {
		return slurmerr.Invalid("script", "an allocation has none")
	}
	for _, d := range components(req) {
		if err := cmp.Or(
			refuseJobFields(d, "an allocation has none", "script", "array"),
			refuseJobFields(d, "Slurm gives an allocation to the token's user, whatever this says", "user_id", "group_id"),
			refuseJobFields(d, "the client needs it to find a queued allocation", "container_id"),
		); err != nil {
			return err
		}
	}
	return prepareComponents(req)
}

// allocator is one request for an allocation. Slurm tells the job's id only
// once it is granted, and keeps the job queued when the caller hangs up.
type allocator struct {
	c *restClient
	// mark is the job's container_id, which nothing reads without a container.
	mark string
	// replied is closed once the fields below it are set.
	replied  chan struct{}
	warnings []api.V0044OpenapiWarning
	id       int64
	err      error
}

func allocate(ctx context.Context, c *restClient, req *api.V0044JobSubmitReq) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	a := &allocator{c: c, mark: "allocation-" + rand.Text(), replied: make(chan struct{})}
	components(req)[0].ContainerId = &a.mark
	// The request outlives ctx, since only its reply proves that it is not still on its way.
	lasting, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	go func() {
		defer close(a.replied)
		ctx := reply.WithWarnings(lasting, func(w api.V0044OpenapiWarning) { a.warnings = append(a.warnings, w) })
		r, err := reply.Decode[submitReply](c.api.SlurmV0044PostJobAllocate(ctx, api.V0044JobAllocReq{Job: req.Job, Hetjob: req.Jobs}))
		a.id, a.err = r.id(ctx, err)
	}()
	select {
	case <-a.replied:
		for _, w := range a.warnings {
			reply.Warn(ctx, w)
		}
		if a.id > 0 || !errors.Is(a.err, ErrOutcomeUnknown) {
			return a.leader(ctx, len(req.Jobs)), a.err
		}
		// The client's timeout, or a proxy's, has ended the request.
		j, err := a.follow(quietly(ctx))
		if err == nil {
			return j.JobId, nil
		} else if ctx.Err() == nil {
			return 0, err
		}
	case <-ctx.Done():
	}
	if err := a.withdraw(quietly(lasting)); err != nil {
		return 0, slurmerr.Recast(err, ErrOutcomeUnknown, "%v, and the job with the container_id %s may be left", ctx.Err(), a.mark)
	}
	return 0, ctx.Err()
}

// leader returns the id of the granted job's first component, where Slurm may give the last one's.
func (a *allocator) leader(ctx context.Context, components int) int64 {
	if a.id > 0 && components > 1 {
		if j, err := getJob(ctx, a.c, idKey(a.id)); err == nil && j.HetJobId.Number > 0 {
			return j.HetJobId.Number
		}
	}
	return a.id
}

// find returns the job that bears the mark.
func (a *allocator) find(ctx context.Context) (*types.V0044Job, error) {
	all, _, err := listJobs(ctx, a.c, ListOptions{})
	return find(all, err, func(j *types.V0044Job) bool { return j.ContainerId == a.mark })
}

// follow polls until the job is granted.
func (a *allocator) follow(ctx context.Context) (*types.V0044Job, error) {
	j, err := pollJob(ctx, func() (*types.V0044Job, error) { return a.find(ctx) })
	if err == nil {
		j, err = pollJob(ctx, func() (*types.V0044Job, error) {
			now, err := getJob(ctx, a.c, j.GetKey())
			if err == nil && now.HasState(api.V0044JobInfoJobStatePENDING) {
				err = errNotYet
			}
			return now, err
		})
	}
	if err != nil {
		return nil, slurmerr.Recast(err, ErrOutcomeUnknown, "the reply was lost, and so was the job with the container_id %s", a.mark)
	}
	if _, granted := j.Started(); !granted {
		return nil, slurmerr.New(ErrConflict, "job %d was %s before it was granted", j.JobId, j.BaseState())
	}
	return j, nil
}

// withdraw cancels the job, or makes sure that there is none.
func (a *allocator) withdraw(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, withdrawTimeout)
	defer cancel()
	_, err := pollJob(ctx, func() (*types.V0044Job, error) {
		select {
		case <-a.replied:
			if a.id > 0 {
				return nil, a.cancel(ctx, a.id)
			} else if !errors.Is(a.err, ErrOutcomeUnknown) {
				return nil, nil
			}
		default:
		}
		j, err := a.find(ctx)
		if errors.Is(err, ErrNotFound) {
			return nil, errNotYet
		} else if err != nil {
			return nil, err
		}
		return nil, a.cancel(ctx, j.JobId)
	})
	return err
}

func (a *allocator) cancel(ctx context.Context, id int64) error {
	j, err := getJob(ctx, a.c, idKey(id))
	if err != nil {
		return err
	}
	return deleteJob(ctx, a.c, j, DeleteOptions{WholeJob: true})
}
