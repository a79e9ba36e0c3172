// Command batch submits an ordinary batch script and a job template, through a
// hook that limits their size, and waits for both.
//
// It runs on the embedded fake, or on real Slurm with -server URL.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/submit"
	"github.com/slurmclient/slurm-client/internal/demo"
	"github.com/slurmclient/slurm-client/jobtemplate"
	"github.com/slurmclient/slurm-client/resources"
	"github.com/slurmclient/slurm-client/types"
)

var (
	//go:embed hello.sh
	script string
	//go:embed sweep.yaml
	templateFile []byte

	dir = flag.String("dir", "/tmp", "working `directory` of the jobs, on the cluster's nodes")
)

func main() { demo.Main(run) }

func run(ctx context.Context, site *demo.Site) error {
	if site.Fake != nil {
		site.Fake.RunJobs(nil)
	}
	c := submit.NewClient(site.Client, submit.Limits(
		resources.Requirements{CPU: resource.MustParse("1"), Memory: resource.MustParse("100Mi")},
		resources.Requirements{CPU: resource.MustParse("4"), Memory: resource.MustParse("1Gi")},
	))
	if err := runScript(ctx, site, c); err != nil {
		return err
	}
	return runTemplate(ctx, site, c)
}

func runScript(ctx context.Context, site *demo.Site, c client.Client) error {
	job, err := runJob(ctx, c, api.V0044JobSubmitReq{Script: &script, Job: api.V0044JobDescMsg{
		CurrentWorkingDirectory: dir,
		Environment:             []string{"PATH=/usr/bin:/bin"},
	}})
	if err != nil {
		return err
	}
	site.Printf("script %s: job %d is %s, with %s CPUs, %s MiB and a limit of %s minutes\n",
		job.Name, job.JobId, job.BaseState(), job.CpusPerTask, job.MemoryPerNode, job.TimeLimit)
	return nil
}

func runTemplate(ctx context.Context, site *demo.Site, c client.Client) error {
	template, err := jobtemplate.Parse(templateFile)
	if err != nil {
		return err
	}
	req, err := template.Instantiate(jobtemplate.Instance{WorkingDir: *dir, Parameters: map[string]string{"GREETING": "Good day"}})
	if err != nil {
		return err
	}
	req.Job.StandardOutput = new("/dev/null") // leaves no file behind
	job, err := runJob(ctx, c, req)
	if err != nil {
		return err
	}
	// Without the filter, earlier runs would count too.
	jobs, err := template.Jobs(ctx, c, client.MatchingFields{"array_job_id": job.ArrayJobId.String()})
	if err != nil {
		return err
	}
	site.Printf("template %s: array %s has the tasks %v\n", template.Name, job.ArrayJobId, jobs.ByState)
	return nil
}

// runJob submits a job and waits for its success. It cancels one that it stops waiting for.
func runJob(ctx context.Context, c client.Client, req api.V0044JobSubmitReq) (*types.V0044Job, error) {
	jobs := client.Jobs(c)
	job, err := jobs.Create(ctx, req)
	if err != nil {
		return nil, err
	}
	ended, err := jobs.Wait(ctx, job.GetKey())
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		return nil, errors.Join(err, jobs.Delete(ctx, job.GetKey(), client.WholeJob))
	}
	if !ended.IsSuccessful() {
		return nil, fmt.Errorf("job %d is %s", ended.JobId, ended.BaseState())
	}
	return ended, nil
}
