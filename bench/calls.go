package main

import (
	"encoding/json"
	"strconv"
	"time"

	v0044 "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/bench/stock"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

const script = "#!/bin/sh\nset -e\ncd data\npython train.py --epochs 10\n"

func stockSubmit(s api) string {
	return strconv.Itoa(int(*accepted(s.SlurmV0044PostJobSubmitWithResponse(ctx, stock.V0044JobSubmitReq{
		Script: new(script), Job: &stock.V0044JobDescMsg{
			Name: new("train"), Partition: new("cloud"), CurrentWorkingDirectory: new("/tmp"),
			Environment: &[]string{"PATH=/usr/bin"}, TimeLimit: &stock.V0044Uint32NoValStruct{Set: new(true), Number: new(int32(30))},
		},
	})).JSON200.JobId))
}

func submit(c client.Client, opts ...client.CreateOption) types.ObjectKey {
	return must(client.Jobs(c).Create(ctx, v0044.V0044JobSubmitReq{
		Script: new(script), Job: v0044.V0044JobDescMsg{
			Name: new("train"), Partition: new("cloud"), CurrentWorkingDirectory: new("/tmp"),
			Environment: []string{"PATH=/usr/bin"}, TimeLimit: v0044.Uint32(30),
		},
	}, opts...)).GetKey()
}

// singles times calls on one object, through loopback and without it.
func singles(t *table, r replay) {
	for _, way := range []struct {
		name    string
		serving func(string, int, string) clients
	}{{"CPU", r.serving}, {"CPU without the socket", inMemory}} {
		for _, k := range append([]kind{jobs}, otherKinds...) {
			if name := "Get one of " + k.recording + ", " + way.name; k.stockGet != nil && t.only.MatchString(name) && recorded(k.recording) {
				c := way.serving(k.recording, 1, "pretty")
				key := object.Objects(k.read(c.ours))[0].GetKey()
				obj := object.New(k.list)
				t.row(name, cpu, func() { expect(k.stockGet(c.stock, string(key)), 1) }, func() { check(c.ours.Get(ctx, key, obj)) })
			}
		}
		if recorded("submit") {
			c := way.serving("submitted", 1, "pretty")
			t.row("Submit with SkipReadBack, "+way.name, cpu, func() { stockSubmit(c.stock) }, func() { submit(c.ours, client.SkipReadBack) })
			t.row("Submit and read back, "+way.name, cpu, func() { jobs.stockGet(c.stock, stockSubmit(c.stock)) }, func() { submit(c.ours) })
		}
	}
}

// roundTrip is how objects without a generated DeepCopy get copied.
func roundTrip[T any](v T) (own T) {
	check(json.Unmarshal(must(json.Marshal(v)), &own))
	return own
}

// kept makes results escape, so that the compiler cannot skip their allocation.
var kept *types.V0044Job

func copies(t *table, r replay) {
	if name := "DeepCopy of a job"; t.only.MatchString(name) {
		c := r.serving("jobs", 1, "pretty")
		theirs, mine := accepted(c.stock.SlurmV0044GetJobsWithResponse(ctx, nil)).JSON200.Jobs[0], must(client.Jobs(c.ours).List(ctx)).Items[0]
		t.row(name, wall, func() { roundTrip(&theirs) }, func() { kept = mine.DeepCopy() })
		t.row(name+", into an old one", wall, func() { roundTrip(&theirs) }, func() { mine.DeepCopyInto(kept) })
	}
	if name := "Cached List of 10000 jobs"; t.only.MatchString(name) {
		c := r.serving("jobs", 10_000, "pretty")
		theirs := accepted(c.stock.SlurmV0044GetJobsWithResponse(ctx, nil)).JSON200.Jobs
		cached := client.Jobs(cache.New(c.ours, cache.Options{PollInterval: time.Hour}))
		t.row(name, wall, func() { roundTrip(theirs) }, func() { expect(len(must(cached.List(ctx)).Items), len(theirs)) })
	}
}

func fakes(t *table) {
	t.row("Fake: build, create and get a QoS", wall, nil, func() {
		qos := client.Qos(fake.NewClientBuilder().Build())
		must(qos.Create(ctx, v0044.V0044Qos{Name: new("gpu"), Priority: v0044.Uint32(100)}))
		must(qos.Get(ctx, "gpu"))
	})
	t.row("Fake: build, create and get a job", wall, nil, func() {
		c := fake.NewClientBuilder().Build()
		must(client.Jobs(c).Get(ctx, submit(c)))
	})
}
