package client

import (
	"context"
	"errors"
	"net/http"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// JobInterface submits, reads, changes and cancels jobs.
//
// A key is a job id ("37"), an array task ("37_2") or a component of a
// heterogeneous job ("43+1"). Update and Delete act on that one record unless
// given [WholeJob]. An array's id names the record of its tasks that have not
// started, or of the last task once all have. Where Slurm cannot leave the
// siblings alone, the error is [ErrConflict]: for an Update of one task that has
// not started, and for a Delete of a heterogeneous job's leader.
//
// Create reads the script's #SBATCH lines, as package sbatch describes; fields
// that are set in the request win.
//
// Once Slurm has given a job id, Create returns nil and that id, whatever
// follows, since an error would make callers submit again. Anything amiss goes
// to [Config.OnWarning].
//
// Delete cancels. The job stays readable until Slurm purges it, and deleting a
// finished job is nil. A task that is cancelled alone before it starts leaves no record.
type JobInterface interface {
	Reader[types.V0044Job, types.V0044JobList]
	Writer[types.V0044Job, api.V0044JobSubmitReq, api.V0044JobDescMsg]

	// Hold keeps a pending job from starting. A running job keeps running.
	Hold(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Job, error)
	// Release undoes a hold. Only an administrator can undo an administrator's.
	Release(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Job, error)
	// Requeue makes a running or finished batch job pending again, under the same id.
	// It is [ErrConflict] for any other job, and for a heterogeneous one without [WholeJob].
	// It needs API v0.0.45, which came with Slurm 26.05, and is otherwise [ErrUnsupported].
	Requeue(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Job, error)
	// Signal sends a signal to a job's script and steps. It is [ErrConflict]
	// unless the job is running or, with WholeJob, some part of it is. KILL cancels.
	Signal(ctx context.Context, key types.ObjectKey, signal Signal, opts ...DeleteOption) error

	// Wait returns the job once it is finished, however it ended; ask the result
	// IsSuccessful. It waits through requeues and outages until ctx ends.
	//
	// The id of an array or of a heterogeneous job waits for all its parts, and
	// returns one that did not succeed if there is any. Of a job that the
	// controller has purged, in whole or in part, it returns what accounting knows,
	// or [ErrUnavailable] once accounting has been down for two minutes.
	Wait(ctx context.Context, key types.ObjectKey) (*types.V0044Job, error)

	// Allocate takes resources without a script, as salloc --immediate does; Delete
	// gives them back. If they are not free it is [ErrConflict] and never queues,
	// because slurmrestd loses a queued allocation as it is granted. If ctx ends
	// first, it takes up to five seconds more to give back what was granted.
	Allocate(ctx context.Context, req api.V0044JobDescMsg, opts ...CreateOption) (*types.V0044Job, error)

	// DeleteMany cancels or signals the jobs that Delete would, in one write that
	// interceptors do not see. If that fails for only some, the error
	// is [ErrPartial] and its Fields names them.
	DeleteMany(ctx context.Context, keys []types.ObjectKey, opts ...DeleteOption) error
	// DeleteMatching is DeleteMany for the unfinished jobs that a filter, such as
	// [MatchingFields], selects on the server now. It returns their keys. A filter
	// that is empty, or that asks for an empty value, is [ErrInvalid].
	DeleteMatching(ctx context.Context, filter ListOption, opts ...DeleteOption) ([]types.ObjectKey, error)
}

// Jobs returns the accessor for jobs.
func Jobs(c Client) JobInterface {
	return jobs{typed[types.V0044Job, types.V0044JobList, api.V0044JobSubmitReq, api.V0044JobDescMsg]{c}}
}

type jobs struct {
	typed[types.V0044Job, types.V0044JobList, api.V0044JobSubmitReq, api.V0044JobDescMsg]
}

func (j jobs) Hold(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Job, error) {
	return j.Update(ctx, key, api.V0044JobDescMsg{Hold: new(true)}, opts...)
}

func (j jobs) Release(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Job, error) {
	return j.Update(ctx, key, api.V0044JobDescMsg{Hold: new(false)}, opts...)
}

func (j jobs) Requeue(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Job, error) {
	return j.Update(ctx, key, api.V0044JobDescMsg{}, append([]UpdateOption{Requeue}, opts...)...)
}

func (j jobs) Signal(ctx context.Context, key types.ObjectKey, signal Signal, opts ...DeleteOption) error {
	return j.Delete(ctx, key, append([]DeleteOption{signal}, opts...)...)
}

func (j jobs) Allocate(ctx context.Context, req api.V0044JobDescMsg, opts ...CreateOption) (*types.V0044Job, error) {
	return j.Create(ctx, api.V0044JobSubmitReq{Job: req}, append([]CreateOption{Allocation}, opts...)...)
}

var jobKind = &resource[types.V0044Job, *types.V0044Job, api.V0044JobSubmitReq, api.V0044JobDescMsg]{
	get: func(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044Job, error) {
		return getJob(ctx, c, key)
	},
	list:   listJobs,
	create: createJob,
	update: updateJob,
	delete: deleteJob,
	updateKey: func(d *api.V0044JobDescMsg) types.ObjectKey {
		if d.JobId == nil {
			return ""
		}
		return idKey(*d.JobId)
	},
}

func idKey(id int64) types.ObjectKey { return types.ObjectKey(job.Text(id)) }

func parseJobKey(key types.ObjectKey) (job.Key, error) {
	k, err := job.ParseKey(key)
	if err != nil {
		return k, slurmerr.New(ErrInvalid, "%v", err)
	}
	return k, nil
}

// wholeJobID returns the id of the array or the heterogeneous job that j is part of, or 0.
func wholeJobID(j *types.V0044Job) int64 { return max(j.ArrayJobId.Number, j.HetJobId.Number) }

type jobsReply struct {
	reply.Envelope
	Jobs       []types.V0044Job           `json:"jobs"`
	LastUpdate api.V0044Uint64NoValStruct `json:"last_update"`
}

func (r *jobsReply) meta() (meta types.ListMeta) {
	meta.LastUpdate, _ = r.LastUpdate.Time()
	return meta
}

// jobsUnder returns the record with an id and, if it is an array's or a leader's, its siblings.
func jobsUnder(ctx context.Context, c *restClient, id int64) (*jobsReply, error) {
	return readJobs(ctx, nil, func(ctx context.Context) (*http.Response, error) {
		return c.api.SlurmV0044GetJob(ctx, job.Text(id), nil)
	})
}

func readJobs(ctx context.Context, sieve *reply.Sieve, send func(context.Context) (*http.Response, error)) (*jobsReply, error) {
	native := &reply.Sieve{HandsOn: sieve != nil && sieve.HandsOn, Keep: func(obj types.Object) bool {
		mendJob(obj.(*types.V0044Job))
		return sieve == nil || sieve.Keep(obj)
	}}
	r, err := reply.List(ctx, func(r *jobsReply) *[]types.V0044Job { return &r.Jobs }, native, send)
	if sieve != nil {
		sieve.Used = native.Used
	}
	return r, present(r.Jobs, err)
}

func getJob(ctx context.Context, c *restClient, key types.ObjectKey) (*types.V0044Job, error) {
	k, err := parseJobKey(key)
	if err != nil {
		return nil, err
	}
	if k.Form == job.Task {
		return getTask(ctx, c, k)
	}
	// Never as 43+1: Slurm adds the two, and returns whichever job has that id.
	r, err := jobsUnder(ctx, c, k.ID)
	return find(r.Jobs, err, func(j *types.V0044Job) bool {
		if k.Form == job.Component {
			return j.HetJobId.Number == k.ID && j.HetJobOffset.Number == k.Index
		}
		return j.JobId == k.ID
	})
}

// getTask asks the state list which record holds a task. Asked for 37_2, Slurm
// returns the whole array, with the list of its pending tasks cut short.
func getTask(ctx context.Context, c *restClient, k job.Key) (*types.V0044Job, error) {
	rows, err := jobStates(ctx, c, k.String())
	row, err := find(rows, err, func(s *types.V0044JobState) bool { return isRowOf(s, k) })
	if err != nil {
		return nil, err
	}
	r, err := jobsUnder(ctx, c, row.RecordID())
	if err != nil {
		return nil, err
	}
	task := api.Uint32(k.Index)
	if own, err := find(r.Jobs, nil, func(j *types.V0044Job) bool { return j.ArrayJobId.Number == k.ID && j.ArrayTaskId == task }); err == nil {
		return own, nil
	}
	shared, err := find(r.Jobs, nil, func(j *types.V0044Job) bool { return j.JobId == k.ID && j.ArrayTaskString != "" })
	if err == nil {
		shared.ArrayTaskId = task
	}
	return shared, err
}

func listJobs(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044Job, types.ListMeta, error) {
	if k, err := job.ParseKey(o.exactly("id", "array_job_id", "het_job_id")); err == nil && o.IfChangedSince.IsZero() {
		r, err := jobsUnder(ctx, c, k.ID)
		if errors.Is(err, ErrNotFound) {
			return []types.V0044Job{}, types.ListMeta{}, nil
		}
		return r.Jobs, r.meta(), err
	}
	params := &api.SlurmV0044GetJobsParams{UpdateTime: o.updateTime()}
	if params.UpdateTime != nil {
		ctx = quietly(ctx)
	}
	r, err := readJobs(ctx, o.sieve, func(ctx context.Context) (*http.Response, error) { return c.api.SlurmV0044GetJobs(ctx, params) })
	// "Unchanged" is a 200 with no jobs, no last_update and a warning.
	if err == nil && params.UpdateTime != nil && len(r.Jobs) == 0 && r.meta().LastUpdate.IsZero() {
		err = ErrNotModified
	}
	return r.Jobs, r.meta(), err
}
