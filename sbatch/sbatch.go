// Package sbatch reads the #SBATCH lines of a batch script, which slurmrestd
// ignores, into the request that submits it.
//
// Package client does so whenever it creates a job. Call [Merge] to see
// what a script asks for, and [Apply] before a submission through the raw bindings.
//
// The rules are sbatch's, and fields that are set in the request win. An
// unknown directive, or one that the REST API cannot express, is an error that
// matches client.ErrInvalid and names the line. So are CRLF line ends, with which
// no script runs.
package sbatch

import (
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

type desc = api.V0044JobDescMsg

// Merge fills the unset fields of req from the #SBATCH lines of its script.
// If the script has hetjob lines, req.Job becomes the start of each of req.Jobs.
//
// It adds nothing that follows from other fields, so the result may be edited
// and then submitted. A second call changes nothing. After an error, and for a
// script without directives, req is as it was. What req points to is never written.
func Merge(req *api.V0044JobSubmitReq) error {
	return edit(req, func([]*desc, []*component) error { return nil })
}

// Apply is [Merge], and then adds what sbatch works out for itself: counts of
// tasks and CPUs, flags, and variables such as SLURM_CPUS_PER_TASK and
// SLURM_SUBMIT_DIR. A second call changes nothing.
func Apply(req *api.V0044JobSubmitReq) error {
	return edit(req, complete)
}

func complete(jobs []*desc, script []*component) error {
	for i, d := range jobs {
		if err := script[i].derive(d); err != nil {
			return err
		}
	}
	setEnvironment(jobs, script)
	return nil
}

// edit merges the script's directives, if it has any, and lets finish go on from there.
func edit(req *api.V0044JobSubmitReq, finish func([]*desc, []*component) error) error {
	script, err := parse(jobdesc.Script(req), len(req.Jobs), time.Now())
	if err != nil || script == nil {
		return err
	}
	own := req.DeepCopy()
	if err := spread(own, len(script)); err != nil {
		return err
	}
	jobs := jobdesc.Components(own)
	for i, d := range jobs {
		if err := script[i].mergeInto(d); err != nil {
			return err
		}
	}
	if err := finish(jobs, script); err != nil {
		return err
	}
	*req = *own
	return nil
}

// spread gives req the n components that its script has.
func spread(req *api.V0044JobSubmitReq, n int) error {
	have := jobdesc.Components(req)
	switch {
	case len(have) == n:
		return nil
	case len(have) > 1:
		return slurmerr.Invalid("jobs", "the script has %d hetjob components, but the request has %d", n, len(have))
	case len(req.Jobs) > 0 && len(field.Set(&req.Job)) > 0:
		return slurmerr.Invalid("jobs", "set either job or jobs, not both")
	}
	jobs := []desc{*have[0]}
	for len(jobs) < n {
		next := have[0].DeepCopy()
		next.Script = nil // Slurm reads the first component's alone
		jobs = append(jobs, *next)
	}
	req.Job, req.Jobs = desc{}, jobs
	return nil
}
