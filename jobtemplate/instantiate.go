package jobtemplate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const defaultPath = "PATH=/usr/local/bin:/usr/bin:/bin"

// Instance is what differs between the jobs of a template.
//
// +k8s:deepcopy-gen=false
type Instance struct {
	// Parameters holds values for the template's parameters. They reach the
	// scripts as environment variables, and are never pasted into any text.
	Parameters map[string]string
	// WorkingDir overrides the template's. One of the two is required.
	WorkingDir string
	// Environment holds further variables, as NAME=value; parameters win over them.
	// PATH must lead to srun, and defaults to /usr/local/bin:/usr/bin:/bin.
	Environment []string
}

// Instantiate returns the request that creates a job of t:
//
//   - one job, for one task whose replicas start together;
//   - an array, for one task with a minAvailable of 1;
//   - a heterogeneous job, for several tasks.
//
// The job's comment marks it for [JobTemplate.Jobs]. Errors match client.ErrInvalid.
func (t *JobTemplate) Instantiate(in Instance) (api.V0044JobSubmitReq, error) {
	t = t.DeepCopy()
	t.Default()
	v := validator{t.Validate()}
	env := v.environment(t, in)
	dir := cmp.Or(in.WorkingDir, t.Spec.WorkingDir)
	v.directory(field.NewPath("workingDir"), in.WorkingDir)
	if dir == "" {
		v.add(field.Required(field.NewPath("workingDir"), "set it in the instance or in the template"))
	}
	if len(v.errs) > 0 {
		return api.V0044JobSubmitReq{}, invalid("instantiate", t.Name, slurmerr.InvalidFields(v.errs))
	}
	req := api.V0044JobSubmitReq{Script: new(launcher(t))}
	for i := range t.Spec.Tasks {
		job, err := t.describe(&t.Spec.Tasks[i])
		if err != nil {
			return api.V0044JobSubmitReq{}, invalid("instantiate", t.Name, err)
		}
		job.Environment, job.CurrentWorkingDirectory = slices.Clone(env), new(dir)
		req.Jobs = append(req.Jobs, job)
	}
	if len(req.Jobs) == 1 {
		req.Job, req.Jobs = req.Jobs[0], nil
	}
	return req, nil
}

// environment checks the parameters, and returns the job's variables.
func (v *validator) environment(t *JobTemplate, in Instance) (env []string) {
	at := field.NewPath("parameters")
	unknown := maps.Clone(in.Parameters)
	for _, p := range t.Spec.Parameters {
		value, given := in.Parameters[p.Name]
		delete(unknown, p.Name)
		switch {
		case given:
			v.text(at.Key(p.Name), value)
		case p.Default != nil:
			value = *p.Default
		default:
			v.add(field.Required(at.Key(p.Name), "the parameter has no default"))
		}
		env = append(env, p.Name+"="+value)
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		v.add(field.Forbidden(at.Key(short(name)), "the template has no such parameter"))
	}
	return jobdesc.AddVariables(env, append(slices.Clone(in.Environment), defaultPath))
}

func (t *JobTemplate) describe(task *Task) (api.V0044JobDescMsg, error) {
	s := &t.Spec
	job := api.V0044JobDescMsg{
		Name: new(t.Name), Comment: new(t.mark()),
		Partition: optional(s.Queue), Qos: optional(s.Qos), Account: optional(s.Account),
		Tasks: new(int64(*task.Replicas)),
		// Without retries, not even the loss of a node runs a script twice.
		Requeue: new(s.Retries > 0),
	}
	if task.independent() {
		job.Tasks, job.Array = new(int64(1)), new(fmt.Sprintf("0-%d", *task.Replicas-1))
	}
	if s.RunningEstimate > 0 {
		job.TimeLimit = api.Minutes(time.Duration(s.RunningEstimate))
	}
	if topology := s.NetworkTopology; topology != nil {
		job.RequiredSwitches = api.Uint32(*topology.MaxSwitches)
		if topology.Mode == Hard {
			job.WaitForSwitch = new(api.Seconds(longest).Number)
		} else if topology.Wait > 0 {
			job.WaitForSwitch = new(api.Seconds(time.Duration(topology.Wait)).Number)
		}
	}
	err := task.Resources.ApplyTo(&job)
	return job, err
}

func (t *JobTemplate) mark() string { return "jobtemplate=" + t.Name }

func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
