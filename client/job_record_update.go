package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func updateJobRecord(ctx context.Context, c *restClient, stored *types.V0044JobRecord, req *api.V0044JobModify, o UpdateOptions) (w written[types.V0044JobRecord], err error) {
	status, err := waitStatus(req.DerivedExitCode)
	if err != nil {
		return w, err
	}
	req.DerivedExitCode = api.V0044ProcessExitCodeVerbose{ReturnCode: status}
	if req.Tres.Allocated != nil {
		if slices.ContainsFunc(req.Tres.Allocated, func(t api.V0044Tres) bool { return deref(t.Count) < 0 }) || len(req.Tres.Allocated) == 0 {
			return w, slurmerr.Invalid("tres.allocated", "Slurm cannot remove a TRES from a record")
		}
		if err := cmp.Or(first(accounting.NormalizeTres(req)), checkTracked(ctx, c, req)); err != nil {
			return w, err
		}
	}
	if len(field.Set(req)) == 0 {
		return written[types.V0044JobRecord]{skipped: true}, nil
	}
	target, err := recordTarget(ctx, c, stored, o)
	if err != nil {
		return w, err
	}
	r, err := reply.Decode[struct {
		reply.Envelope
		Results []string `json:"results"`
	}](c.api.SlurmdbV0044PostJob(ctx, target.String(), *req))
	switch {
	case errors.Is(err, ErrNotModified):
		return w, ErrNotFound
	case err != nil:
		return w, err
	case len(r.Results) == 0 && req.Wckey != nil:
		return w, slurmerr.Invalid("wckey", "accounting changed nothing, as it does when it does not track wckeys or lacks this one")
	}
	w.unmet = func(r *types.V0044JobRecord) []string { return unmetInRecord(req, r) }
	return w, nil
}

// waitStatus returns an exit code as wait(2) gives it. Slurm stores return_code
// as such a status, so it would read 7 as "killed by signal 7".
func waitStatus(exit api.V0044ProcessExitCodeVerbose) (status api.V0044Uint32NoValStruct, err error) {
	code, hasCode := exit.ReturnCode.Value()
	switch signal, _ := exit.Signal.Id.Value(); {
	case signal > 0 && signal < 127 && code == 0:
		return api.Uint32(signal), nil
	case signal == 0 && hasCode && code <= 255:
		return api.Uint32(code << 8), nil
	case len(field.Set(&exit)) > 0:
		err = slurmerr.Invalid("derived_exit_code", "needs either a return_code from 0 to 255 or a signal.id from 1 to 126")
	}
	return status, err
}

// recordTarget returns the key under which accounting changes r and nothing else.
func recordTarget(ctx context.Context, c *restClient, r *types.V0044JobRecord, o UpdateOptions) (job.Key, error) {
	own := job.Key{ID: r.JobId}
	switch {
	case o.WholeJob && r.Het.JobId > 0:
		return own, slurmerr.New(ErrUnsupported, "accounting changes the components of a heterogeneous job only one by one")
	case o.WholeJob && r.Array.JobId > 0:
		return job.Key{ID: r.Array.JobId}, nil
	case r.JobId != r.Array.JobId:
		return own, nil
	case r.Array.TaskId.Set:
		return job.Key{ID: r.JobId, Form: job.Task, Index: r.Array.TaskId.Number}, nil
	}
	all, err := recordsUnder(ctx, c, own)
	if err == nil && len(latestRuns(all)) > 1 {
		err = slurmerr.New(ErrConflict, "accounting would change every task of array %d; pass WholeJob", r.JobId)
	}
	return own, err
}

func unmetInRecord(req *api.V0044JobModify, r *types.V0044JobRecord) []string {
	have := api.V0044JobModify{
		Comment: api.V0044JobModify_Comment{Administrator: &r.Comment.Administrator, Job: &r.Comment.Job, System: &r.Comment.System},
		Extra:   &r.Extra, Wckey: &r.Wckey.Wckey,
	}
	if strings.EqualFold(r.Wckey.Wckey, deref(req.Wckey)) {
		have.Wckey = req.Wckey
	}
	have.DerivedExitCode.ReturnCode, _ = waitStatus(r.DerivedExitCode)
	for _, t := range r.Tres.Allocated {
		if slices.ContainsFunc(req.Tres.Allocated, func(want api.V0044Tres) bool { return want.Key() == t.Key() }) {
			have.Tres.Allocated = append(have.Tres.Allocated, t)
		}
	}
	return field.Differing(&have, req)
}
