package main

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestFollowsThePipeline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		Equal(t, Fake(t).Demo((&view{interval: time.Second}).run), `00:00:00        1 root     "prepare"      RUNNING    1 running
00:00:00        2 root     "train"        PENDING    1 pending, 1 running
00:00:00        3 root     "evaluate"     PENDING    2 pending, 1 running
00:00:01        1 root     "prepare"      COMPLETED  1 completed, 2 pending
00:00:01        2 root     "train"        RUNNING    1 completed, 1 pending, 1 running
00:00:02        2 root     "train"        COMPLETED  2 completed, 1 pending
00:00:02        3 root     "evaluate"     RUNNING    2 completed, 1 running
00:00:03        3 root     "evaluate"     FAILED     2 completed, 1 failed
`)
	})
}

func TestShowsOneUsersJobs(t *testing.T) {
	e := New(t)
	submit := func(user string) string {
		name := Name(user)
		job := Must(client.Jobs(e.As(user)).Create(t.Context(), api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
			Name: &name, Hold: new(true), Script: new("#!/bin/sh\ntrue"), CurrentWorkingDirectory: new("/tmp"), Environment: []string{"A=b"},
		}}))(t)
		t.Cleanup(func() { OK(t, e.Client.Delete(context.Background(), job)) })
		return name
	}
	shown, other := submit("alice"), submit("bob")
	out := e.Demo((&view{user: "alice", limit: 3 * time.Second}).run)
	if !strings.Contains(out, shown) || strings.Contains(out, other) {
		t.Errorf("want %s and not %s in:\n%s", shown, other, out)
	}
}
