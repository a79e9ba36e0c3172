// Qos manages a few QoS declaratively: it applies them, shows that a second
// apply changes nothing, repairs a drift, and runs a job under one of them.
// Its QoS get a random prefix, and it deletes them at the end.
//
//	go run ./examples/qos
//	SLURM_JWT=... go run ./examples/qos -server http://host:6820
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/internal/demo"
	"github.com/slurmclient/slurm-client/types"
)

func main() { demo.Main(run) }

// tiers describes the desired QoS. What it leaves unset is Slurm's default.
func tiers(prefix string) (scavenger, standard, urgent *types.V0044Qos) {
	scavenger, standard, urgent = &types.V0044Qos{}, &types.V0044Qos{}, &types.V0044Qos{}

	scavenger.Name = new(prefix + "scavenger")
	scavenger.UsageFactor = api.Float64(0.25)
	scavenger.Preempt.Mode = []api.V0044QosPreemptMode{api.V0044QosPreemptModeREQUEUE}

	standard.Name = new(prefix + "standard")
	standard.Priority = api.Uint32(100)
	standard.Flags = []api.V0044QosFlags{api.V0044QosFlagsDENYLIMIT}
	standard.Limits.Max.WallClock.Per.Job = api.Minutes(48 * time.Hour)
	standard.Limits.Max.Tres.Per.User = api.MustParseTres("cpu=64,mem=512G")

	urgent.Name = new(prefix + "urgent")
	urgent.Priority = api.Uint32(1000)
	urgent.Preempt.List = []string{*scavenger.Name}
	return scavenger, standard, urgent
}

func run(ctx context.Context, site *demo.Site) (err error) {
	scavenger, standard, urgent := tiers("demo-" + strings.ToLower(rand.Text()[:8]) + "-")
	desired := []types.Object{urgent, standard, scavenger} // in any order
	converge := func(title string) error {
		plan, err := apply.NewPlan(ctx, site.Client, desired)
		if err != nil {
			return err
		}
		site.Printf("== %s\n%s\n", title, plan)
		return plan.Execute(ctx)
	}
	// A first read, so that a wrong address or token is not followed by a clean-up.
	if _, err := client.Qos(site.Client).List(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cleanUp(ctx, site, desired)) }()

	if err := converge("First apply"); err != nil {
		return err
	}
	if err := converge("Second apply"); err != nil {
		return err
	}

	drift := api.V0044Qos{Priority: api.Uint32(5)}
	drift.Limits.Max.Jobs.Per.User = api.Uint32(1)
	if _, err := client.Qos(site.Client).Update(ctx, standard.GetKey(), drift); err != nil {
		return err
	}
	if err := converge("After someone changed the priority and added a limit"); err != nil {
		return err
	}
	return runJob(ctx, site, *standard.Name)
}

func runJob(ctx context.Context, site *demo.Site, qos string) error {
	if site.Fake != nil {
		site.Fake.RunJobs(nil)
	}
	jobs := client.Jobs(site.Client)
	job, err := jobs.Create(ctx, api.V0044JobSubmitReq{
		Script: new("#!/bin/sh\ntrue\n"),
		Job: api.V0044JobDescMsg{
			Name: new("qos-demo"), Qos: &qos, TimeLimit: api.Minutes(time.Minute),
			CurrentWorkingDirectory: new("/tmp"), StandardOutput: new("/dev/null"), Environment: []string{"PATH=/usr/bin:/bin"},
		},
	})
	if err != nil {
		return fmt.Errorf("%w\n(a site that enforces QoS runs the job only if an association grants %s)", err, qos)
	}
	site.Printf("== Job %s submitted under %s\n", job.GetKey(), job.Qos)
	waiting, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	ended, err := jobs.Wait(waiting, job.GetKey())
	if err != nil {
		return errors.Join(err, jobs.Delete(context.WithoutCancel(ctx), job.GetKey()))
	}
	status, _ := ended.ExitStatus()
	site.Printf("%s, exit code %d\n\n", ended.BaseState(), status)
	return nil
}

// cleanUp deletes the QoS, also after an interrupt.
func cleanUp(ctx context.Context, site *demo.Site, made []types.Object) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	var failures []error
	for _, qos := range made {
		err := site.Client.Delete(ctx, qos)
		// A QoS is in use until accounting has heard that the job has ended.
		for errors.Is(err, client.ErrConflict) {
			time.Sleep(500 * time.Millisecond)
			err = site.Client.Delete(ctx, qos)
		}
		if err == nil {
			site.Printf("deleted %s\n", qos.GetKey())
		} else if !errors.Is(err, client.ErrNotFound) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
