package client

import (
	"cmp"
	"context"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// maxComponents is Slurm's limit for a heterogeneous job.
const maxComponents = 128

type submitReply struct {
	reply.Envelope
	JobID   int64  `json:"job_id"`
	Message string `json:"job_submit_user_msg"`
}

// id returns the job's id, which Slurm can give beside an error.
func (r *submitReply) id(ctx context.Context, err error) (int64, error) {
	if r.Message != "" {
		reply.Warn(ctx, api.V0044OpenapiWarning{Description: r.Message, Source: "job_submit"})
	}
	if r.JobID <= 0 && err == nil {
		err = reply.Broken(true, "the reply names no job")
	}
	return max(r.JobID, 0), err
}

func createJob(ctx context.Context, c *restClient, _ types.ObjectKey, req *api.V0044JobSubmitReq, o CreateOptions) (w written[types.V0044Job], err error) {
	prepare, send := prepareBatch, submitBatch
	if o.Allocation {
		prepare, send = prepareAllocation, allocate
	}
	if err := prepare(req); err != nil {
		return w, err
	}
	id, err := send(ctx, c, req)
	if id > 0 {
		w.key = idKey(id)
		w.unmet = func(j *types.V0044Job) []string { return job.Unmet(jobdesc.Components(req)[0], &j.V0044JobInfo) }
	}
	return w, err
}

func submitBatch(ctx context.Context, c *restClient, req *api.V0044JobSubmitReq) (int64, error) {
	r, err := reply.Decode[submitReply](c.api.SlurmV0044PostJobSubmit(ctx, *req))
	return r.id(ctx, err)
}

func prepareBatch(req *api.V0044JobSubmitReq) error {
	if err := prepareScript(req); err != nil {
		return err
	}
	// From here on req.Script is the script, and the descriptions are complete:
	// Slurm ignores the script's #SBATCH lines.
	if err := prepareComponents(req); err != nil {
		return err
	}
	if len(jobdesc.Components(req)[0].Environment) == 0 {
		return slurmerr.Invalid("environment", "is required, since a job inherits none; give at least PATH=/usr/bin:/bin")
	}
	return nil
}

// prepareScript moves the script to req.Script, in a form that a node can execute.
// Slurm accepts any text, and the job then fails when its turn has come.
func prepareScript(req *api.V0044JobSubmitReq) error {
	leader := jobdesc.Components(req)[0]
	if req.Script != nil && leader.Script != nil && *req.Script != *leader.Script {
		return slurmerr.Invalid("script", "the request and its job each have one, and they differ")
	}
	script := strings.TrimPrefix(deref(cmp.Or(req.Script, leader.Script)), "\ufeff")
	if firstLine, _, _ := strings.Cut(script, "\n"); strings.HasSuffix(firstLine, "\r") {
		script = strings.ReplaceAll(script, "\r\n", "\n")
	}
	if !strings.HasPrefix(script, "#!") {
		return slurmerr.Invalid("script", "is required, and must start with #! and an interpreter, as in #!/bin/sh")
	}
	req.Script, leader.Script = &script, nil
	return nil
}

func prepareComponents(req *api.V0044JobSubmitReq) error {
	switch {
	case len(req.Jobs) == 0:
		req.Jobs = nil // Slurm refuses a job beside an empty list
	case len(field.Set(&req.Job)) > 0:
		return slurmerr.Invalid("job", "cannot be set together with the components of a heterogeneous job")
	case len(req.Jobs) > maxComponents:
		return slurmerr.Invalid("jobs", "a heterogeneous job has at most %d components", maxComponents)
	}
	for _, d := range jobdesc.Components(req) {
		if len(req.Jobs) > 0 && deref(d.Array) != "" {
			// Slurm accepts it, and then neither runs nor cancels the components, which block the queue.
			return slurmerr.Invalid("array", "a heterogeneous job cannot be an array")
		}
		if err := prepareComponent(d); err != nil {
			return err
		}
	}
	return nil
}

func prepareComponent(d *api.V0044JobDescMsg) error {
	// Slurm would give root the id that it asks for.
	d.JobId, d.StepId = nil, api.V0044SlurmStepId{}
	if !deref(d.Hold) {
		d.Hold = nil // it would be stored as a priority
	}
	switch {
	case d.CurrentWorkingDirectory == nil:
		return slurmerr.Invalid("current_working_directory", "is required")
	case d.UserId != nil && deref(d.GroupId) == "":
		return slurmerr.Invalid("group_id", "is required with user_id, or the job would run in the group of the token's user, such as root")
	}
	return checkJobDesc(d)
}
