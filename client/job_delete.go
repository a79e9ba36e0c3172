package client

import (
	"cmp"
	"context"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// The codes in the reply to a cancel that mean "not running".
const (
	jobMissing = 2017
	jobPending = 2020
	jobDone    = 2021
)

func deleteJob(ctx context.Context, c *restClient, stored *types.V0044Job, o DeleteOptions) error {
	if err := checkSignal(o); err != nil {
		return err
	}
	target, err := killTarget(ctx, c, stored, o, nil)
	if err != nil {
		return err
	}
	statuses, err := kill(ctx, c, []string{target}, o)
	if err != nil {
		return err
	}
	var idle error
	reached := false
	for _, s := range statuses {
		switch s.Error.Code {
		case 0:
			reached = true
		case jobDone, jobPending, jobMissing:
			idle = cmp.Or(idle, killError(s, o))
		default:
			return killError(s, o)
		}
	}
	if reached { // some tasks of a whole array will have ended, or not begun
		return nil
	}
	return idle
}

func checkSignal(o DeleteOptions) error {
	if o.Signal == nil {
		return nil
	}
	if _, err := job.ParseSignal(string(*o.Signal)); err != nil {
		return slurmerr.Invalid("signal", "%v", err)
	}
	return nil
}

// killTarget returns the name under which Slurm cancels j and nothing else.
// chosen holds the ids of the other records that are being cancelled.
func killTarget(ctx context.Context, c *restClient, j *types.V0044Job, o DeleteOptions, chosen map[int64]bool) (string, error) {
	whole := wholeJobID(j)
	switch {
	case whole > 0 && o.WholeJob:
		return job.Text(whole), nil
	case j.ArrayTaskId.Set:
		return job.Key{ID: whole, Form: job.Task, Index: j.ArrayTaskId.Number}.String(), nil
	case j.JobId != whole:
		return job.Text(j.JobId), nil
	}
	// This id also stands for every sibling.
	rows, err := jobStates(ctx, c, job.Text(whole))
	spare := slices.ContainsFunc(rows, func(s types.V0044JobState) bool {
		return s.RecordID() != whole && !chosen[s.RecordID()] && !s.IsFinished()
	})
	switch {
	case err != nil || !spare:
		return job.Text(whole), err
	case j.IsFinished():
		return "", nil
	case j.ArrayJobId.Number > 0:
		return tasksOf(whole, rows), nil
	case o.Cascade:
		return job.Text(whole), nil
	}
	return "", slurmerr.New(ErrConflict, "job %d leads a heterogeneous job, and Slurm would do the same to every component; pass WholeJob", whole)
}

// tasksOf names the tasks that an array's own record holds, as in 37_[3-5,9], or returns "".
func tasksOf(id int64, rows []types.V0044JobState) string {
	var tasks []int64
	for i := range rows {
		if task, ok := rows[i].Task(); ok && rows[i].RecordID() == id {
			tasks = append(tasks, task)
		}
	}
	if len(tasks) == 0 {
		return ""
	}
	slices.Sort(tasks)
	return job.Text(id) + "_[" + strings.Join(slices.Collect(job.Ranges(tasks)), ",") + "]"
}

// kill cancels or signals jobs, and returns what Slurm says of each record.
// An empty target stands for a record that has ended.
func kill(ctx context.Context, c *restClient, targets []string, o DeleteOptions) (api.V0044KillJobsRespMsg, error) {
	targets = slices.DeleteFunc(targets, func(target string) bool { return target == "" })
	if len(targets) == 0 {
		return api.V0044KillJobsRespMsg{{Error: api.V0044KillJobsRespJob_Error{Code: jobDone, String: "the job has ended"}}}, nil
	}
	type killReply struct {
		reply.Envelope
		Status api.V0044KillJobsRespMsg `json:"status"`
	}
	var r *killReply
	var err error
	// VERBOSE lists the successes too. Any flag replaces FULL_JOB, without which a signal misses the script.
	if signal := (*string)(o.Signal); len(targets) == 1 && !strings.Contains(targets[0], "[") {
		r, err = reply.Decode[killReply](c.api.SlurmV0044DeleteJob(ctx, targets[0],
			&api.SlurmV0044DeleteJobParams{Signal: signal, Flags: []api.SlurmV0044DeleteJobParamsFlags{"FULL_JOB", "VERBOSE"}}))
	} else {
		r, err = reply.Decode[killReply](c.api.SlurmV0044DeleteJobs(ctx,
			api.V0044KillJobsMsg{Jobs: targets, Signal: signal, Flags: []api.V0044KillJobsMsgFlags{"FULL_JOB", "VERBOSE"}}))
	}
	if err == nil && r.Status == nil {
		err = reply.Broken(true, "the reply lacks the jobs' status")
	}
	return r.Status, err
}

// killError returns the failure that Slurm reports inside a 200, or nil.
func killError(s api.V0044KillJobsRespJob, o DeleteOptions) error {
	if s.Error.Code == 0 || s.Error.Code == jobDone && o.Signal == nil {
		return nil
	}
	return &Error{
		Reason: reply.ReasonOf(s.Error.Code),
		Errors: []api.V0044OpenapiError{{ErrorNumber: s.Error.Code, Error: s.Error.String, Description: strings.TrimSpace("job " + s.StepId)}},
	}
}
