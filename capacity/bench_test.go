package capacity_test

import (
	"fmt"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// Benchmark10000Nodes has the cache's own list of the nodes as its baseline.
func Benchmark10000Nodes(b *testing.B) {
	e := Fake(b)
	for i := range int64(10000) {
		OK(b, e.Fake.Add(nodeOf(api.V0044Node{
			Name: fmt.Sprintf("gpu%05d", i), Partitions: []string{"gpu", fmt.Sprint("rack", i/500)}, Sockets: 2, Cores: 32, Threads: 2,
			RealMemory: 512000, AllocCpus: i * 14 % 128, AllocMemory: i * 7919 % 512000, Features: []string{"ib", fmt.Sprint("gen", i%3)},
			Gres: "gpu:h100:8(S:0-1)", GresUsed: fmt.Sprintf("gpu:h100:%d(IDX:0-%[1]d)", i%8),
		})))
	}
	cached := cache.New(e.Client, cache.Options{PollInterval: time.Hour, ResyncInterval: time.Hour, MaxStaleness: 2 * time.Hour})
	load := func() *capacity.Snapshot { return Must(capacity.Load(b.Context(), cached, lab))(b) }
	s, r := load(), capacity.Request{Resources: sized(16, 64000, 2), Features: "ib&(gen1|gen2)", TimeLimit: time.Hour}
	if fit := Must(s.Fit(r))(b); len(fit.Candidates) < 3000 || len(fit.Rejections) < 3000 {
		b.Fatalf("%d candidates and %d rejections are too one-sided", len(fit.Candidates), len(fit.Rejections))
	}
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"baseline-list", func() { Must(client.Nodes(cached).List(b.Context()))(b) }},
		{"Fit", func() { Must(s.Fit(r))(b) }},
		{"Fit-all-pass", func() { Must(s.Fit(capacity.Request{Resources: sized(1, 1, 0)}))(b) }},
		{"figures", func() { s.Partitions(); s.MachineTypes() }},
		{"Load", func() { load() }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.run()
			}
		})
	}
}
