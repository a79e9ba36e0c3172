package cache_test

import (
	"runtime"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// BenchmarkRead compares reads of a cache of 10,000 jobs with DeepCopy.
func BenchmarkRead(b *testing.B) {
	e, ctx := Fake(b), b.Context()
	for i := range 10_000 {
		OK(b, e.Fake.Add(&types.V0044Job{V0044JobInfo: api.V0044JobInfo{Name: string(key(i / 10))}}))
	}
	cached := cache.New(e.Client, cache.Options{PollInterval: time.Hour})
	go func() { _ = cached.Start(ctx) }()
	jobs := client.Jobs(cached)
	job, all := Must(jobs.Get(ctx, "5000"))(b), Must(jobs.List(ctx))(b)
	var kept any
	for _, c := range []struct {
		name string
		read func() (any, error)
	}{
		{"DeepCopy", func() (any, error) { return job.DeepCopy(), nil }},
		{"Get", func() (any, error) { return job, cached.Get(ctx, "5000", job) }},
		{"TypedGet", func() (any, error) { return jobs.Get(ctx, "5000") }},
		{"DeepCopyList", func() (any, error) { return all.DeepCopy(), nil }},
		{"List", func() (any, error) { return jobs.List(ctx) }},
		{"ListTenByIndex", func() (any, error) { return jobs.List(ctx, client.MatchingFields{"name": "500"}) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var err error
				if kept, err = c.read(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	runtime.KeepAlive(kept)
}
