package conformance

import (
	"fmt"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/jobtemplate"
	"github.com/slurmclient/slurm-client/types"
)

func newTemplate(t *testing.T, name, spec string) *jobtemplate.JobTemplate {
	return Must(jobtemplate.Parse([]byte("apiVersion: slurm/v1\nkind: JobTemplate\nmetadata: {name: " + name + "}\nspec: " + spec)))(t)
}

func TestTemplateCountsItsJobs(t *testing.T) {
	e := New(t)
	name := Name("counted")
	held := func(name, spec string) *types.V0044Job {
		req := Must(newTemplate(t, name, spec).Instantiate(jobtemplate.Instance{WorkingDir: "/tmp"}))(t)
		if req.Jobs == nil {
			req.Job.Hold = new(true)
		}
		for i := range req.Jobs {
			req.Jobs[i].Hold = new(true)
		}
		return createWhole(t, e.Client, req)
	}
	one := held(name, "{tasks: [{script: x}]}")
	held(name, "{tasks: [{script: x}, {script: y}]}")
	array := held(name, "{tasks: [{script: x, replicas: 200, minAvailable: 1}]}")
	held(name+"-other", "{tasks: [{script: x}]}")
	OK(t, client.Jobs(e.Client).Delete(t.Context(), one.GetKey()))

	check := func(pending int) {
		t.Helper()
		jobs := Must(newTemplate(t, name, "{tasks: [{script: x}]}").Jobs(t.Context(), e.Client))(t)
		Equal(t, len(jobs.Items), 4)
		Equal(t, jobs.ByState, map[api.V0044JobInfoJobState]int{"CANCELLED": 1, "PENDING": pending})
	}
	check(201)
	// So many gaps that Slurm cuts the list of tasks short.
	var keys []types.ObjectKey
	for i := range 13 {
		keys = append(keys, types.ObjectKey(fmt.Sprintf("%d_%d", array.JobId, 100+7*i)))
	}
	OK(t, client.Jobs(e.Client).DeleteMany(t.Context(), keys))
	check(188)
}
