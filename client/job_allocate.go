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

// giveBackGrace is how long a cancelled call waits for its allocation to be given back.
const giveBackGrace = 5 * time.Second

// prepareAllocation asks for resources now or not at all. A queued request dies
// as it is granted, since slurmrestd cannot authenticate the controller's call back.
func prepareAllocation(req *api.V0044JobSubmitReq) error {
	d := &req.Job
	switch {
	case len(req.Jobs) > 0:
		return slurmerr.New(ErrUnsupported, "a heterogeneous allocation must queue, and slurmrestd loses those that do; submit a script")
	case req.Script != nil:
		return slurmerr.Invalid("script", "an allocation has none")
	case deref(d.Hold), d.Immediate != nil && !*d.Immediate:
		return slurmerr.New(ErrUnsupported, "slurmrestd loses an allocation that has to queue; submit a script")
	}
	d.Immediate = new(true)
	return cmp.Or(
		refuseJobFields(d, "an allocation has none", "script", "array"),
		refuseJobFields(d, "Slurm gives an allocation to the token's user, whatever this says", "user_id", "group_id"),
		refuseJobFields(d, "the client needs it to find an allocation whose reply is lost", "container_id"),
		checkComponents(req),
	)
}

// grant is the outcome of a request for an allocation.
type grant struct {
	id       int64
	err      error
	warnings []api.V0044OpenapiWarning
}

// allocate lets its request outlive ctx, since only the reply tells what must be given back.
func allocate(ctx context.Context, c *restClient, req *api.V0044JobSubmitReq) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	mark := "allocation-" + rand.Text()
	req.Job.ContainerId = &mark // nothing reads it without a container
	granted, givenBack := make(chan grant), make(chan error, 1)
	go func() {
		lasting := quietly(context.WithoutCancel(ctx))
		g := requestAllocation(lasting, c, &req.Job)
		select {
		case granted <- g:
		case <-ctx.Done():
			givenBack <- g.giveBack(lasting, c)
		}
	}()
	select {
	case g := <-granted:
		for _, w := range g.warnings {
			reply.Warn(ctx, w)
		}
		return g.id, g.err
	case <-ctx.Done():
	}
	err := ctx.Err()
	select {
	case err = <-givenBack:
		if err == nil {
			return 0, ctx.Err()
		}
	case <-time.After(giveBackGrace):
	}
	return 0, slurmerr.Recast(err, ErrOutcomeUnknown, "the call was cut short, and a job with the container_id %s may be left", mark)
}

func requestAllocation(ctx context.Context, c *restClient, d *api.V0044JobDescMsg) (g grant) {
	heard := reply.WithWarnings(ctx, func(w api.V0044OpenapiWarning) { g.warnings = append(g.warnings, w) })
	r, err := reply.Decode[submitReply](c.api.SlurmV0044PostJobAllocate(heard, api.V0044JobAllocReq{Job: *d}))
	switch g.id, g.err = r.id(heard, err); {
	case slurmerr.Has(err, 2013, 2015, 2016, 2078, 2101): // others come first, or the nodes or the partition are not free
		g.err = slurmerr.Recast(err, ErrConflict, "the resources are not free now")
	case g.id == 0 && errors.Is(g.err, ErrOutcomeUnknown):
		all, _, err := listJobs(ctx, c, ListOptions{})
		j, err := find(all, err, func(j *types.V0044Job) bool { return j.ContainerId == *d.ContainerId })
		if err != nil {
			g.err = slurmerr.Recast(g.err, ErrOutcomeUnknown, "no job with the container_id %s could be found so far", *d.ContainerId)
		} else {
			g.settle(ctx, c, j)
		}
	case g.err == nil:
		// Slurm queues a request that passes its partition's limits, although it was asked not to.
		if j, err := getJob(ctx, c, idKey(g.id)); err == nil {
			g.settle(ctx, c, j)
		}
	}
	return g
}

// settle takes j for the grant if it has started, and otherwise leaves nothing in the queue.
func (g *grant) settle(ctx context.Context, c *restClient, j *types.V0044Job) {
	g.id, g.err = j.JobId, nil
	if _, started := j.Started(); started {
		return
	}
	err := g.giveBack(ctx, c)
	g.id, g.err = 0, slurmerr.New(ErrConflict, "job %d did not start: the resources are not free now, or the partition does not allow so much", j.JobId)
	if err != nil {
		g.err = slurmerr.Recast(err, ErrOutcomeUnknown, "job %d did not start, and may still be queued", j.JobId)
	}
}

// giveBack returns nil once nothing is allocated.
func (g grant) giveBack(ctx context.Context, c *restClient) error {
	if g.id > 0 {
		return deleteJob(ctx, c, &types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: g.id}}, DeleteOptions{})
	}
	if errors.Is(g.err, ErrOutcomeUnknown) {
		return g.err
	}
	return nil
}
