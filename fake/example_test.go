package fake_test

import (
	"context"
	"fmt"
	"log"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
)

func Example() {
	ctx := context.Background()
	cluster := fake.NewCluster()
	jobs := client.Jobs(cluster.Client())

	job, err := jobs.Create(ctx, api.V0044JobSubmitReq{
		Script: new("#!/bin/sh\nexit 3"),
		Job:    api.V0044JobDescMsg{CurrentWorkingDirectory: new("/tmp"), Environment: []string{"PATH=/bin"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.GetKey(), job.BaseState())

	if err := cluster.FinishJob(job.GetKey(), 3); err != nil {
		log.Fatal(err)
	}
	if job, err = jobs.Wait(ctx, job.GetKey()); err != nil {
		log.Fatal(err)
	}
	status, _ := job.ExitStatus()
	fmt.Println(job.BaseState(), status)
	// Output:
	// 1 PENDING
	// FAILED 3
}
