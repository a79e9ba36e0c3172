// Jobs submits a held array, releases it, waits for it, and prints how each task ended.
//
//	go run ./examples/jobs                              # on the embedded fake
//	SLURM_JWT=... go run ./examples/jobs -server URL    # on real Slurm
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/internal/demo"
	"github.com/slurmclient/slurm-client/types"
)

func main() { demo.Main(run) }

func run(ctx context.Context, site *demo.Site) (err error) {
	if site.Fake != nil { // the fake runs no script, so it is told what this one does
		site.Fake.RunJobs(func(j *types.V0044Job) fake.Run { return fake.Run{ExitCode: uint8(j.ArrayTaskId.Number)} })
	}
	jobs := client.Jobs(site.Client)
	job, err := jobs.Create(ctx, api.V0044JobSubmitReq{
		Script: new("#!/bin/sh\nexit $SLURM_ARRAY_TASK_ID\n"),
		Job: api.V0044JobDescMsg{
			Name:                    new("example"),
			Array:                   new("0-2"),
			Hold:                    new(true),
			TimeLimit:               api.Minutes(time.Minute),
			CurrentWorkingDirectory: new("/tmp"),
			StandardOutput:          new("/dev/null"),
			Environment:             []string{"PATH=/usr/bin:/bin"},
		},
	})
	if err != nil {
		return err
	}
	key := job.GetKey()
	// After an interrupt this cancels what is left. For a finished job it does nothing.
	defer func() { err = errors.Join(err, jobs.Delete(context.WithoutCancel(ctx), key, client.WholeJob)) }()
	site.Printf("submitted job %s: %s (%s)\n", key, job.BaseState(), job.StateReason)

	if _, err := jobs.Release(ctx, key, client.WholeJob); err != nil {
		return err
	}
	for task := range 3 {
		ended, err := jobs.Wait(ctx, types.ObjectKey(fmt.Sprintf("%s_%d", key, task)))
		if err != nil {
			return err
		}
		if status, ok := ended.ExitStatus(); ok {
			site.Printf("task %d: %s, exit status %d\n", task, ended.BaseState(), status)
		} else {
			site.Printf("task %d: %s\n", task, ended.BaseState())
		}
	}
	return nil
}
