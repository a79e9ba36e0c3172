package fake_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
)

func ExampleCluster_BreakOnce() {
	ctx := context.Background()
	cluster := fake.NewCluster()
	jobs := client.Jobs(cluster.Client())

	cluster.BreakOnce(fake.ReplyLost, fake.Writes)
	_, err := jobs.Create(ctx, api.V0044JobSubmitReq{
		Script: new("#!/bin/sh\ntrue"),
		Job:    api.V0044JobDescMsg{Name: new("run-7f3a"), CurrentWorkingDirectory: new("/tmp"), Environment: []string{"PATH=/bin"}},
	})
	fmt.Println("outcome unknown:", errors.Is(err, client.ErrOutcomeUnknown))

	made, err := jobs.List(ctx, client.MatchingFields{"name": "run-7f3a"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("jobs made:", len(made.Items))
	// Output:
	// outcome unknown: true
	// jobs made: 1
}

func ExampleCluster_Break() {
	ctx := context.Background()
	cluster := fake.NewCluster()
	qos := client.Qos(cluster.Client())

	mend := cluster.Break(fake.LoginPage, nil)
	_, err := qos.Get(ctx, "normal")
	fmt.Println("unavailable:", errors.Is(err, client.ErrUnavailable))

	mend()
	_, err = qos.Get(ctx, "normal")
	fmt.Println(err)
	// Output:
	// unavailable: true
	// <nil>
}

func ExampleCluster_Stop() {
	cluster := fake.NewCluster()
	cluster.Stop(fake.Slurmdbd)
	_, err := client.Qos(cluster.Client()).Get(context.Background(), "normal")
	fmt.Println(errors.Is(err, client.ErrUnavailable), errors.Is(err, client.ErrNotFound))
	// Output: true false
}
