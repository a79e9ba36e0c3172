package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// fixedJobFields are those that Slurm ignores in an update, or reads as part of the job's name.
var fixedJobFields = []string{
	"account_gather_frequency", "allocation_node_list", "allocation_node_port", "argv", "batch_features", "container",
	"container_id", "cpu_binding", "cpu_binding_flags", "cpu_frequency", "crontab", "distribution", "distribution_plane_size",
	"environment", "group_id", "hetjob_group", "immediate", "kill_warning_delay", "kill_warning_flags", "kill_warning_signal",
	"memory_binding", "memory_binding_type", "minimum_boards_per_node", "minimum_sockets_per_board", "open_mode", "overcommit",
	"profile", "reserve_ports", "rlimits", "script", "segment_size", "selinux_context", "spank_environment", "tasks_per_board",
	"tasks_per_core", "user_id", "x11", "x11_magic_cookie", "x11_target_host", "x11_target_port",
}

// isFixedJobFlag reports whether Slurm ignores a flag in an update.
func isFixedJobFlag(f api.V0044JobDescMsgFlags) bool {
	return f != api.V0044JobDescMsgFlagsJOBACCRUETIMERESET && f != api.V0044JobDescMsgFlagsEXPEDITEDREQUEUE &&
		f != api.V0044JobDescMsgFlagsSIBLINGCLUSTERUPDATEONLY
}

func updateJob(ctx context.Context, c *restClient, stored *types.V0044Job, req *api.V0044JobDescMsg, o UpdateOptions) (w written[types.V0044Job], err error) {
	if o.Requeue {
		return w, requeueJob(ctx, c, stored, req, o)
	}
	if err := prepareJobUpdate(stored, req); err != nil {
		return w, err
	}
	if len(field.Set(req)) == 0 {
		return written[types.V0044Job]{skipped: true}, nil
	}
	ctx = requireForJob(ctx, req)
	if o.WholeJob && wholeJobID(stored) > 0 {
		return w, updateWholeJob(ctx, c, stored, req)
	}
	if tasks, _, _ := strings.Cut(stored.ArrayTaskString, "%"); tasks != "" && stored.ArrayTaskId.Set && tasks != job.Text(stored.ArrayTaskId.Number) {
		return w, slurmerr.New(ErrConflict, "until it starts, the task shares record %d with the tasks %s; update that record, or pass WholeJob", stored.JobId, tasks)
	}
	w.unmet = func(j *types.V0044Job) []string { return job.Unmet(req, &j.V0044JobInfo) }
	return w, postJob(ctx, c, stored, *req)
}

func prepareJobUpdate(stored *types.V0044Job, req *api.V0044JobDescMsg) error {
	req.JobId, req.StepId = nil, api.V0044SlurmStepId{}
	for _, nodes := range []*[]string{&req.RequiredNodes, &req.ExcludedNodes} {
		if *nodes != nil && len(*nodes) == 0 {
			*nodes = []string{""} // Slurm ignores an empty list
		}
	}
	switch fixed := slices.IndexFunc(req.Flags, isFixedJobFlag); {
	case fixed >= 0:
		return slurmerr.Invalid("flags", "Slurm cannot set %s once the job is submitted", req.Flags[fixed])
	case req.MailType != nil && len(req.MailType) == 0 && len(stored.MailType) > 0:
		return slurmerr.Invalid("mail_type", "the REST API cannot empty it")
	case req.Array != nil && (stored.ArrayJobId.Number == 0 || *req.Array == "" || strings.Trim(*req.Array, "0123456789") != ""):
		return slurmerr.Invalid("array", "an update can only give an array the number of its tasks that may run at once")
	}
	return cmp.Or(refuseJobFields(req, "Slurm cannot change it once the job is submitted", fixedJobFields...), checkJobDesc(req))
}

// postJob uses the record's own id: Slurm refuses 37_2, and takes 43+1 for the leader.
func postJob(ctx context.Context, c *restClient, j *types.V0044Job, req api.V0044JobDescMsg) error {
	if !j.Hold && !deref(req.Hold) {
		req.Hold = nil // releasing a job that is not held resets its nice value and priority
	}
	err := reply.Check(c.api.SlurmV0044PostJob(ctx, job.Text(j.JobId), req))
	switch {
	case slurmerr.Has(err, 11):
		// EAGAIN: now and then, before any change, for the partition or account of a job without an association.
		return slurmerr.Recast(err, ErrUnavailable, "the controller changed nothing")
	case slurmerr.Has(err, 2042, 2186): // the priority of a held job, the memory of a running one
		return slurmerr.Recast(err, ErrConflict, "the job's state does not allow it")
	}
	return err
}

// jobPost is the update of one record of a whole job.
type jobPost struct {
	err error
	// wanted is how many of the fields the record lacked before.
	wanted int
}

// updateWholeJob updates one record after another, as Slurm has no request for all.
func updateWholeJob(ctx context.Context, c *restClient, first *types.V0044Job, req *api.V0044JobDescMsg) (err error) {
	id, posts := wholeJobID(first), map[int64]jobPost{}
	post := func(j *types.V0044Job) error {
		p := jobPost{postJob(ctx, c, j, *req), len(job.Unmet(req, &j.V0044JobInfo))}
		if posts[j.JobId] = p; isJobRefusal(p.err) && !slurmerr.Has(p.err, 2010) { // 2010: another user's job
			return nil
		}
		return p.err
	}
	// The array's own record comes before the list, since tasks split from it as they start.
	if first.JobId != id {
		if first, err = getJob(ctx, c, idKey(id)); err != nil {
			return err
		}
	}
	if err := post(first); err != nil {
		return err
	}
	r, err := jobsUnder(ctx, c, id)
	for i := 0; err == nil && i < len(r.Jobs); i++ {
		if j := &r.Jobs[i]; j.JobId != id && !j.IsFinished() {
			err = post(j)
		}
	}
	if err == nil {
		r, err = jobsUnder(ctx, c, id)
	}
	if err != nil {
		return slurmerr.Recast(err, ErrOutcomeUnknown, "the update may have reached only some of the job's records")
	}
	return judgeWholeJob(r.Jobs, posts, req)
}

// isJobRefusal reports whether err is the controller's answer about one job, and no outage.
func isJobRefusal(err error) bool {
	return errors.Is(err, ErrConflict) || errors.Is(err, ErrInvalid) || errors.Is(err, ErrForbidden) || errors.Is(err, ErrNotFound)
}

// judgeWholeJob sums up the update of several records. Those that had ended do not count.
func judgeWholeJob(records []types.V0044Job, posts map[int64]jobPost, req *api.V0044JobDescMsg) error {
	const alreadyFinished = 2084
	var refusal, anyRefusal, ended error
	var missing []string
	reached := false
	for i := range records {
		j := &records[i].V0044JobInfo
		p, sent := posts[j.JobId]
		if slurmerr.Has(p.err, alreadyFinished) {
			ended = p.err
		} else if sent {
			unmet := job.Unmet(req, j)
			reached, missing = reached || p.err == nil || len(unmet) < p.wanted, append(missing, unmet...)
			// A task that split off after the first write has it all, and may refuse it a second time.
			if len(job.Fields(req, j))-len(unmet) < len(field.Set(req)) {
				refusal = cmp.Or(refusal, p.err)
			}
			anyRefusal = cmp.Or(anyRefusal, p.err)
		}
	}
	slices.Sort(missing)
	switch {
	case !reached:
		return cmp.Or(anyRefusal, ended)
	case refusal != nil || len(missing) > 0:
		return partial(cmp.Or[error](refusal, &Error{}), slices.Compact(missing))
	}
	return nil
}
