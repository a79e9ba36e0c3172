package client

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// notRequeueable holds the codes for a job that is pending, was submitted without requeue, or has no script.
var notRequeueable = []int64{2024, 2037, 2039}

func requeueJob(ctx context.Context, c *restClient, stored *types.V0044Job, req *api.V0044JobDescMsg, o UpdateOptions) error {
	hold := deref(req.Hold)
	req.JobId, req.Hold = nil, nil
	if others := field.Set(req); len(others) > 0 {
		return slurmerr.Invalid(others[0], "a requeue can set only hold; update the job before or after it")
	}
	target, err := requeueTarget(stored, o)
	if err != nil {
		return err
	}
	path := "job/" + target.String() + "/requeue"
	if hold {
		path += "?Hold=true"
	}
	r, err := reply.Decode[requeueReply](c.sendV45(ctx, http.MethodGet, path, nil))
	if err == nil {
		err = r.outcome()
	}
	if slurmerr.Has(err, notRequeueable...) {
		return slurmerr.Recast(err, ErrConflict, "only a batch job that allows it, and that is not pending, can be requeued")
	}
	return err
}

// requeueTarget returns the key under which Slurm requeues j and nothing else.
func requeueTarget(j *types.V0044Job, o UpdateOptions) (job.Key, error) {
	switch whole := wholeJobID(j); {
	case whole == 0:
		return job.Key{ID: j.JobId}, nil
	case o.WholeJob:
		return job.Key{ID: whole}, nil
	case j.HetJobId.Number > 0:
		return job.Key{}, slurmerr.New(ErrConflict, "Slurm requeues a heterogeneous job only as a whole; pass WholeJob")
	case j.ArrayTaskString != "" || !j.ArrayTaskId.Set:
		return job.Key{}, slurmerr.New(ErrConflict, "record %d holds the tasks that never started; name one that did, or pass WholeJob", j.JobId)
	default:
		return job.Key{ID: whole, Form: job.Task, Index: j.ArrayTaskId.Number}, nil
	}
}

type requeueReply struct {
	reply.Envelope
	// Status has an entry for each outcome among an array's tasks, and none for other jobs.
	Status []struct {
		Tasks string `json:"step_id"`
		Code  int64  `json:"error_code"`
		Error string `json:"error"`
	} `json:"status"`
}

// outcome returns the failure that Slurm reports inside a 200, or nil.
func (r *requeueReply) outcome() error {
	if r.Status == nil {
		return reply.Broken(true, "the reply lacks the job's status")
	}
	var idle, refusal error
	var refused []string
	reached := false
	for _, s := range r.Status {
		err := &Error{Reason: reply.ReasonOf(s.Code), Errors: []api.V0044OpenapiError{{ErrorNumber: s.Code, Error: s.Error, Description: "job " + s.Tasks}}}
		switch {
		case s.Code == 0:
			reached = true
		case slices.Contains(notRequeueable, s.Code): // some tasks of a whole array will be pending
			idle = err
		default:
			refusal, refused = err, append(refused, s.Tasks)
		}
	}
	switch {
	case !reached:
		return cmp.Or(refusal, idle)
	case refusal != nil:
		return partial(refusal, refused)
	}
	return nil
}
