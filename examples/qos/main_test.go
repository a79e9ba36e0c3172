package main

import (
	"regexp"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestRun(t *testing.T) {
	e := New(t)
	before := Must(client.Qos(e.Client).List(t.Context()))(t).Items
	out := regexp.MustCompile(`demo-\w{8}-|Job \d+ `).ReplaceAllString(e.Demo(run), "")
	Equal(t, out, `== First apply
create Qos scavenger
    preempt.mode: [REQUEUE]
    usage_factor: 0.25
create Qos urgent
    preempt.list: [scavenger]
    priority: 1000
create Qos standard
    flags: [DENY_LIMIT]
    limits.max.tres.per.user: [cpu=64, mem=512G]
    limits.max.wall_clock.per.job: 2880
    priority: 100

== Second apply
No changes.

== After someone changed the priority and added a limit
update Qos standard
    limits.max.jobs.per.user: 1 -> unlimited
    priority: 5 -> 100

== submitted under standard
COMPLETED, exit code 0

deleted urgent
deleted standard
deleted scavenger
`)
	Equal(t, Must(client.Qos(e.Client).List(t.Context()))(t).Items, before)
}
