package client

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	json "github.com/goccy/go-json"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/sbatch"
	"github.com/slurmclient/slurm-client/types"
)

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
	dropMisread(req)
	for _, d := range jobdesc.Components(req) {
		ctx = requireForJob(ctx, d)
	}
	id, err := send(ctx, c, req)
	if id > 0 {
		w.key = idKey(id)
		w.unmet = func(j *types.V0044Job) []string { return job.Unmet(jobdesc.Components(req)[0], &j.V0044JobInfo) }
	}
	return w, err
}

// dropMisread unsets what means nothing in a new job, but something to Slurm.
func dropMisread(req *api.V0044JobSubmitReq) {
	if len(req.Jobs) == 0 {
		req.Jobs = nil // Slurm refuses a job beside an empty list
	}
	for _, d := range jobdesc.Components(req) {
		d.JobId, d.StepId = nil, api.V0044SlurmStepId{} // Slurm would give root the id that it asks for
		if !deref(d.Hold) {
			d.Hold = nil // it would be stored as a priority
		}
	}
}

func submitBatch(ctx context.Context, c *restClient, req *api.V0044JobSubmitReq) (int64, error) {
	// The bindings would encode with encoding/json, at several times the cost.
	body, err := json.Marshal(req)
	if err != nil {
		return 0, slurmerr.New(ErrInvalid, "%v", err)
	}
	r, err := reply.Decode[submitReply](c.api.SlurmV0044PostJobSubmitWithBody(ctx, "application/json", bytes.NewReader(body)))
	return r.id(ctx, err)
}

// prepareBatch reads the script's #SBATCH lines, which Slurm ignores. The checks
// come before Apply, so that they name what the caller wrote and not what follows from it.
func prepareBatch(req *api.V0044JobSubmitReq) error {
	if err := sbatch.Merge(req); err != nil {
		return err
	}
	if err := prepareScript(req); err != nil {
		return err
	}
	if err := checkComponents(req); err != nil {
		return err
	}
	if len(jobdesc.Components(req)[0].Environment) == 0 {
		return inComponent(req, 0, slurmerr.Invalid("environment", "is required, since a job inherits none; give at least PATH=/usr/bin:/bin"))
	}
	return sbatch.Apply(req)
}

// prepareScript moves the script to req.Script. Slurm accepts a text without #!,
// and the job then fails when its turn has come.
func prepareScript(req *api.V0044JobSubmitReq) error {
	leader := jobdesc.Components(req)[0]
	if req.Script != nil && leader.Script != nil && *req.Script != *leader.Script {
		return slurmerr.Invalid("script", "the request and its job each have one, and they differ")
	}
	script := jobdesc.Script(req)
	if !strings.HasPrefix(script, "#!") {
		return slurmerr.Invalid("script", "is required, and must start with #! and an interpreter, as in #!/bin/sh")
	}
	req.Script, leader.Script = &script, nil
	return nil
}

func checkComponents(req *api.V0044JobSubmitReq) error {
	switch {
	case len(req.Jobs) == 0:
	case len(field.Set(&req.Job)) > 0:
		return slurmerr.Invalid("job", "cannot be set together with the components of a heterogeneous job")
	case len(req.Jobs) > jobdesc.MaxComponents:
		return slurmerr.Invalid("jobs", "a heterogeneous job has at most %d components", jobdesc.MaxComponents)
	}
	for i, d := range jobdesc.Components(req) {
		if err := checkComponent(d, len(req.Jobs) > 0); err != nil {
			return inComponent(req, i, err)
		}
	}
	return nil
}

// inComponent turns the field that err names into its path in req, such as jobs[1].tasks.
func inComponent(req *api.V0044JobSubmitReq, i int, err error) error {
	path, e := "job.", slurmerr.From(err)
	if len(req.Jobs) > 0 {
		path = fmt.Sprintf("jobs[%d].", i)
	}
	e.Fields, e.Message = []string{path + e.Fields[0]}, path+e.Message
	return e
}

func checkComponent(d *api.V0044JobDescMsg, heterogeneous bool) error {
	switch {
	case heterogeneous && deref(d.Array) != "":
		// Slurm accepts it, and then neither runs nor cancels the components, which block the queue.
		return slurmerr.Invalid("array", "a heterogeneous job cannot be an array")
	case d.CurrentWorkingDirectory == nil:
		return slurmerr.Invalid("current_working_directory", "is required")
	case d.UserId != nil && deref(d.GroupId) == "":
		return slurmerr.Invalid("group_id", "is required with user_id, or the job would run in the group of the token's user, such as root")
	}
	sent := api.V0044JobSubmitReq{Job: *d}
	dropMisread(&sent)
	return checkJobDesc(&sent.Job)
}
