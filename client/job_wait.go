package client

import (
	"cmp"
	"context"
	"errors"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// accountingLag is how long Wait gives accounting to tell the end of a purged job.
const accountingLag = 2 * time.Minute

// jobWaiter is one call of Wait.
type jobWaiter struct {
	c   Client
	key job.Key
	// last is the job as the controller last showed it.
	last *types.V0044Job
	// asked is when accounting first failed to tell what the controller cannot.
	asked time.Time
	// giveUp is why accounting did not answer in time.
	giveUp error
}

func (j jobs) Wait(ctx context.Context, key types.ObjectKey) (*types.V0044Job, error) {
	k, err := parseJobKey(key)
	var ended *types.V0044Job
	if err == nil {
		w := &jobWaiter{c: j.c, key: k}
		if ended, err = poll(ctx, func() (*types.V0044Job, error) { return w.look(ctx, key) }); w.giveUp != nil {
			err = w.giveUp
		}
	}
	return ended, slurmerr.Label(err, "wait for", "Job", key)
}

func (w *jobWaiter) look(ctx context.Context, key types.ObjectKey) (*types.V0044Job, error) {
	j, err := Jobs(w.c).Get(ctx, key)
	if errors.Is(err, ErrNotFound) { // a cache may not have seen the job yet
		j, err = Jobs(w.c).Get(ctx, key, SkipCache)
	}
	switch {
	case errors.Is(err, ErrNotFound):
		return w.lookInAccounting(ctx, key)
	case err != nil:
		return nil, err
	case !j.IsFinished():
		w.last = j
		return nil, errNotYet
	case !w.isWhole(j):
		return j, nil
	}
	// A cache says when to look, but only the server knows that no part is missing from the list.
	if _, err := w.outcomeOfParts(ctx, j); err != nil {
		return nil, err
	}
	if j, err = w.outcomeOfParts(ctx, j, SkipCache); err != nil {
		return nil, err
	}
	return w.withPurgedParts(ctx, j)
}

func (w *jobWaiter) outcomeOfParts(ctx context.Context, j *types.V0044Job, opts ...ListOption) (*types.V0044Job, error) {
	for part, err := range Jobs(w.c).All(ctx, append(opts, siblingsOf(j))...) {
		if err != nil || !part.IsFinished() {
			return nil, cmp.Or(err, errNotYet)
		}
		j = worse(j, part)
	}
	return j, nil
}

// isWhole reports whether the key names all of an array or a heterogeneous job.
func (w *jobWaiter) isWhole(j *types.V0044Job) bool {
	return w.key.Form == job.Plain && w.key.ID == wholeJobID(j)
}

func siblingsOf(j *types.V0044Job) MatchingFields {
	if j.ArrayJobId.Number > 0 {
		return MatchingFields{"array_job_id": job.Text(j.ArrayJobId.Number)}
	}
	return MatchingFields{"het_job_id": job.Text(j.HetJobId.Number)}
}

func worse(a, b *types.V0044Job) *types.V0044Job {
	if a.IsSuccessful() && b.IsFinished() && !b.IsSuccessful() {
		return b
	}
	return a
}

// withPurgedParts looks for a failure among the tasks that ended long before the last.
func (w *jobWaiter) withPurgedParts(ctx context.Context, j *types.V0044Job) (*types.V0044Job, error) {
	if !j.IsSuccessful() {
		return j, nil
	}
	records, err := JobRecords(w.c).List(ctx, siblingsOf(j), SkipCache)
	if errors.Is(err, ErrUnavailable) {
		return w.awaitAccounting(err, "the job has ended, but accounting has not told whether a purged part of it failed")
	}
	if err != nil { // a site need not have accounting
		return result(j, ctx.Err())
	}
	for i := range records.Items {
		j = worse(j, jobFromRecord(&records.Items[i]))
	}
	return j, nil
}

func (w *jobWaiter) lookInAccounting(ctx context.Context, key types.ObjectKey) (*types.V0044Job, error) {
	record, err := JobRecords(w.c).Get(ctx, key, SkipCache)
	switch {
	case err == nil && record.IsFinished():
		if j := jobFromRecord(record); !w.isWhole(j) {
			return j, nil
		}
		return w.withPurgedParts(ctx, jobFromRecord(record))
	case errors.Is(err, ErrNotFound) && w.last != nil && w.last.ArrayTaskString != "" && w.key.Form == job.Task:
		// Only a cancel takes a task that has not started away without a trace.
		w.last.JobState = []api.V0044JobInfoJobState{api.V0044JobInfoJobStateCANCELLED}
		return w.last, nil
	case errors.Is(err, ErrUnsupported) && slurmerr.From(err).StatusCode/100 != 3: // a redirect says nothing about accounting
		return nil, slurmerr.New(ErrNotFound, "the controller does not know the job, and the server has no accounting")
	case err != nil && !errors.Is(err, ErrUnavailable):
		return nil, err
	}
	return w.awaitAccounting(err, "the controller does not know the job, and accounting has not told its end")
}

// awaitAccounting asks for another try until accountingLag has passed. err may be nil.
func (w *jobWaiter) awaitAccounting(err error, unknown string) (*types.V0044Job, error) {
	if w.asked.IsZero() {
		w.asked = time.Now()
	}
	if time.Since(w.asked) < accountingLag {
		return nil, cmp.Or(err, errNotYet)
	}
	w.giveUp = slurmerr.Recast(cmp.Or[error](err, &Error{}), ErrUnavailable, "%s", unknown)
	return nil, nil
}

// jobFromRecord returns what accounting knows of a job, in the controller's shape.
func jobFromRecord(r *types.V0044JobRecord) *types.V0044Job {
	j := &types.V0044Job{V0044JobInfo: api.V0044JobInfo{
		JobId: r.JobId, Name: r.Name, Cluster: r.Cluster, UserName: r.User, GroupName: r.Group,
		Account: r.Account, Partition: r.Partition, Qos: r.Qos, ResvName: r.Reservation.Name, Wckey: r.Wckey.Wckey,
		ArrayJobId: api.Uint32(r.Array.JobId), ArrayTaskId: r.Array.TaskId,
		HetJobId: api.Uint32(r.Het.JobId), HetJobOffset: api.Uint32(r.Het.JobOffset.Number),
		Comment: r.Comment.Job, AdminComment: r.Comment.Administrator, SystemComment: r.Comment.System, Extra: r.Extra,
		ExitCode: r.ExitCode, DerivedExitCode: r.DerivedExitCode, StateReason: r.State.Reason, FailedNode: r.FailedNode,
		RestartCnt: r.RestartCnt, Priority: r.Priority, TimeLimit: r.Time.Limit, CurrentWorkingDirectory: r.WorkingDirectory,
		StandardInput: r.Stdin, StandardOutput: r.Stdout, StandardError: r.Stderr,
		StdinExpanded: r.StdinExpanded, StdoutExpanded: r.StdoutExpanded, StderrExpanded: r.StderrExpanded,
		SubmitTime: api.Uint64(r.Time.Submission), EndTime: api.Uint64(r.Time.End),
	}}
	if start, started := r.Started(); started {
		j.StartTime, j.Nodes = api.Time(start), r.Nodes
	}
	for _, state := range r.State.Current {
		j.JobState = append(j.JobState, api.V0044JobInfoJobState(state))
	}
	object.Stamp(j, object.Kind(j))
	return j
}
