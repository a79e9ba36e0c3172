// Queue prints a live view of the queue: a line for each job that arrives,
// changes its state or is purged, with the time in UTC and the totals.
//
//	go run ./examples/queue
//	go run ./examples/queue -server http://host:6820 -user alice -for 10m
//
// On real Slurm it only reads, and runs until interrupted or for the time given.
// On the embedded fake it submits a few jobs and ends after five seconds.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/internal/demo"
	"github.com/slurmclient/slurm-client/types"
)

type view struct {
	user            string
	interval, limit time.Duration
}

func main() {
	var v view
	flag.StringVar(&v.user, "user", "", "show only this user's jobs")
	flag.DurationVar(&v.interval, "interval", time.Second, "time between polls")
	flag.DurationVar(&v.limit, "for", 0, "end after this long (default: on an interrupt)")
	demo.Main(v.run)
}

func (v *view) run(ctx context.Context, site *demo.Site) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if v.limit > 0 {
		defer time.AfterFunc(v.limit, stop).Stop()
	}
	if site.Fake != nil {
		if err := keepBusy(ctx, site); err != nil {
			return err
		}
		defer time.AfterFunc(5*time.Second, stop).Stop()
	}

	cached := cache.New(site.Client, cache.Options{
		PollInterval: v.interval,
		OnError:      func(err error) { fmt.Fprintln(os.Stderr, "the view is paused:", err) },
	})
	go func() { _ = cached.Start(ctx) }()

	var filter client.ListOption
	if v.user != "" {
		filter = client.MatchingFields{"user": v.user}
	}
	totals := totals{}
	show := func(job *types.V0044Job, news api.V0044JobInfoJobState) {
		// Names are quoted: they are other users' text, and this is a terminal.
		site.Printf("%s %8d %-8s %-14q %-10s %s\n", time.Now().UTC().Format(time.TimeOnly), job.JobId, job.UserName, job.Name, news, totals)
	}
	return cache.Handle(ctx, cached, cache.Handler[*types.V0044Job]{
		OnAdd: func(job *types.V0044Job) {
			totals[job.BaseState()]++
			show(job, job.BaseState())
		},
		OnUpdate: func(before, job *types.V0044Job) {
			if before.BaseState() != job.BaseState() {
				totals[before.BaseState()]--
				totals[job.BaseState()]++
				show(job, job.BaseState())
			}
		},
		OnDelete: func(job *types.V0044Job) {
			totals[job.BaseState()]--
			show(job, "purged")
		},
	}, filter)
}

// totals counts job records by their state.
type totals map[api.V0044JobInfoJobState]int

func (t totals) String() string {
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(t)) {
		if t[state] > 0 {
			parts = append(parts, fmt.Sprint(t[state], " ", strings.ToLower(string(state))))
		}
	}
	return strings.Join(parts, ", ")
}

// keepBusy gives the fake a pipeline of three jobs, of which the last fails.
func keepBusy(ctx context.Context, site *demo.Site) error {
	site.Fake.RunJobs(func(job *types.V0044Job) fake.Run {
		if job.Name == "evaluate" {
			return fake.Run{Duration: time.Second, ExitCode: 1}
		}
		return fake.Run{Duration: time.Second}
	})
	var dependency *string
	for _, name := range []string{"prepare", "train", "evaluate"} {
		job, err := client.Jobs(site.Client).Create(ctx, api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
			Name: &name, Dependency: dependency, Script: new("#!/bin/sh\n./" + name),
			CurrentWorkingDirectory: new("/tmp"), Environment: []string{"PATH=/usr/bin:/bin"},
		}})
		if err != nil {
			return err
		}
		dependency = new("afterok:" + string(job.GetKey()))
	}
	return nil
}
