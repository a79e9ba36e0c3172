package client

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// JobRecordInterface reads and annotates accounting's records of this cluster's
// jobs. Keys are those of [JobInterface]; a task has a record once it has started.
//
// A requeued job has a record for each run. Get returns the latest, and List the
// latest that its filters select. Without [During], List returns all that
// accounting has ever kept.
type JobRecordInterface interface {
	Reader[types.V0044JobRecord, types.V0044JobRecordList]
	// Update changes the latest run's record. A job's owner may set its comment,
	// extra and derived exit code. Allocated TRES are merged, as Slurm cannot remove one.
	Update(ctx context.Context, key types.ObjectKey, req api.V0044JobModify, opts ...UpdateOption) (*types.V0044JobRecord, error)
}

// JobRecords returns the accessor for accounting's records of jobs.
func JobRecords(c Client) JobRecordInterface {
	return typed[types.V0044JobRecord, types.V0044JobRecordList, none, api.V0044JobModify]{c}
}

// During keeps the job records that were pending or running at some time between
// from and to, in whole seconds and both included. A zero time leaves that side open.
func During(from, to time.Time) ListOption {
	return listOption(func(o *ListOptions) {
		o.From, o.To = from, to
		Matching(func(r *types.V0044JobRecord) bool {
			_, ended := r.Ended()
			return (to.IsZero() || r.Time.Submission <= to.Unix()) && (!ended || r.Time.End >= from.Unix())
		}).ApplyToList(o)
	})
}

var jobRecordKind = &resource[types.V0044JobRecord, *types.V0044JobRecord, none, api.V0044JobModify]{
	get:    getJobRecord,
	list:   listJobRecords,
	update: updateJobRecord,
}

type jobRecordsReply struct {
	reply.Envelope
	Jobs []types.V0044JobRecord `json:"jobs"`
}

// recordsUnder returns every run of a job and, for an array's id, of its tasks.
func recordsUnder(ctx context.Context, c *restClient, k job.Key) ([]types.V0044JobRecord, error) {
	return readJobRecords(ctx, func(ctx context.Context) (*http.Response, error) { return c.api.SlurmdbV0044GetJob(ctx, k.String()) })
}

func readJobRecords(ctx context.Context, send func(context.Context) (*http.Response, error)) ([]types.V0044JobRecord, error) {
	r, err := reply.List(ctx, func(r *jobRecordsReply) *[]types.V0044JobRecord { return &r.Jobs }, nil, send)
	return r.Jobs, present(r.Jobs, err)
}

func getJobRecord(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044JobRecord, error) {
	k, err := parseJobKey(key)
	if err != nil {
		return nil, err
	}
	runs, err := recordsUnder(ctx, c, k)
	return find(latestRuns(runs), err, func(r *types.V0044JobRecord) bool {
		switch k.Form {
		case job.Task:
			return r.Array.JobId == k.ID && r.Array.TaskId == api.Uint32(k.Index)
		case job.Component:
			return r.Het.JobId == k.ID && r.Het.JobOffset == api.Uint32(k.Index)
		}
		return r.JobId == k.ID
	})
}

// latestRuns keeps the last run of each job, in the order of their ids.
func latestRuns(runs []types.V0044JobRecord) []types.V0044JobRecord {
	order := make([]int, len(runs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &runs[i], &runs[j]
		return cmp.Or(cmp.Compare(a.JobId, b.JobId), cmp.Compare(b.Time.Submission, a.Time.Submission), cmp.Compare(b.RestartCnt, a.RestartCnt), j-i)
	})
	order = slices.CompactFunc(order, func(i, j int) bool { return runs[i].JobId == runs[j].JobId })
	latest := make([]types.V0044JobRecord, len(order))
	for to, from := range order {
		latest[to] = runs[from]
	}
	return latest
}

func listJobRecords(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044JobRecord, types.ListMeta, error) {
	runs, err := queryJobRecords(quietly(ctx), c, o)
	if err != nil {
		return nil, types.ListMeta{}, err
	}
	matches, err := o.Matcher(&types.V0044JobRecord{})
	if err != nil {
		return nil, types.ListMeta{}, err
	}
	return latestRuns(reply.Sift(&reply.Sieve{Keep: matches}, runs)), types.ListMeta{}, nil
}

func queryJobRecords(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044JobRecord, error) {
	if !o.To.IsZero() && o.To.Before(o.From) {
		return nil, slurmerr.New(ErrInvalid, "the window ends at %v, before it starts at %v", o.To, o.From)
	}
	if k, err := job.ParseKey(o.exactly("id", "array_job_id")); err == nil {
		return recordsUnder(ctx, c, k)
	}
	query := jobRecordQuery(o)
	if name := o.exactly("qos"); name != "" {
		// Slurm takes only an id. A QoS that has been deleted is left to the client's filter.
		qos, err := getQos(ctx, c, types.ObjectKey(name), GetOptions{})
		if err == nil {
			query.Qos = new(qosID(&qos.V0044Qos))
		} else if !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	send := func(ctx context.Context) (*http.Response, error) { return c.api.SlurmdbV0044GetJobs(ctx, query) }
	runs, err := readJobRecords(ctx, send)
	if slurmerr.Has(err, 2166) { // the user has no Unix account, or no longer
		query.Users = nil
		return readJobRecords(ctx, send)
	}
	return runs, err
}

// jobRecordQuery asks for at least the records that o selects.
func jobRecordQuery(o ListOptions) *api.SlurmdbV0044GetJobsParams {
	const lastSecond = 1<<32 - 3
	second := func(t time.Time) *string { return new(job.Text(min(max(t.Unix(), 1), lastSecond))) }
	// Slurm reads a value as a typed one, and splits it at commas.
	name := func(field string) *string {
		if value := o.exactly(field); accounting.Addressable(value) && !strings.Contains(value, ",") {
			return &value
		}
		return nil
	}
	query := &api.SlurmdbV0044GetJobsParams{
		StartTime: second(o.From), Users: name("user"), Account: name("account"), JobName: name("name"),
		// Without these, Slurm hides jobs that were never eligible, and cuts times to the window.
		UsageTimeAsSubmitTime: new("true"), DisableTruncateUsageTime: new("true"), ShowDuplicates: new("true"),
	}
	if leader := o.exactly("het_job_id"); leader != "" {
		query.Step, query.WholeHetjob = &leader, new("true")
	}
	var state types.V0044JobRecord
	state.State.Current = []api.V0044JobStateCurrent{api.V0044JobStateCurrent(strings.ToUpper(o.exactly("state")))}
	switch {
	case !o.To.IsZero():
		query.EndTime = second(o.To.Add(time.Second))
	case state.IsFinished():
		// Slurm's filter means "got into this state within the window", and needs both its ends.
		query.State, query.EndTime = new(string(state.BaseState())), new(job.Text(lastSecond))
	}
	return query
}
