//go:build slurm

package conformance

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// BenchmarkCacheFollowsAQueue submits 10,000 jobs and cancels 10 of them just
// after each poll, which is the worst moment. Run it with -benchtime 30x.
func BenchmarkCacheFollowsAQueue(b *testing.B) {
	const jobs, changes = 10_000, 10
	e, ctx := Slurm(b), b.Context()
	keys := fillQueue(b, e, jobs)

	var bytes, polls atomic.Int64
	counted := e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		resp, err := cluster.RoundTrip(r)
		if err == nil {
			bytes.Add(resp.ContentLength)
		}
		if strings.HasSuffix(r.URL.Path, "/jobs/state/") {
			polls.Add(1)
		}
		return resp, err
	})
	Must(client.Jobs(counted).List(ctx))(b)
	listBytes, before := bytes.Load(), liveHeap()

	cached := startCache(b, counted, cache.Options{PollInterval: time.Second})
	held := len(Must(client.Jobs(cached).List(ctx))(b).Items)
	w := Must(cached.Watch(ctx, &types.V0044JobList{}))(b)
	for range held {
		<-w.ResultChan()
	}
	change := func() time.Duration {
		began := time.Now()
		OK(b, client.Jobs(e.Client).DeleteMany(ctx, keys[:changes]))
		keys = keys[changes:]
		for seen := 0; seen < changes; {
			if event := <-w.ResultChan(); event.Type == watch.Modified && event.Object.(*types.V0044Job).IsFinished() {
				seen++
			}
		}
		return time.Since(began)
	}
	change()
	bytes.Store(0)
	polls.Store(0)
	var slowest time.Duration
	for b.Loop() {
		slowest = max(slowest, change())
	}
	perPoll := float64(bytes.Load()) / float64(polls.Load())
	b.ReportMetric(float64(listBytes)/1e6, "MB/list")
	b.ReportMetric(perPoll/1e6, "MB/poll")
	b.ReportMetric(100*perPoll/float64(listBytes), "%-of-list")
	b.ReportMetric(slowest.Seconds(), "s-slowest-change")
	b.ReportMetric(float64(liveHeap()-before)/1e6, "MB-held")
	for _, field := range []string{"user", "partition", "state", "node"} {
		Must(client.Jobs(cached).List(ctx, client.MatchingFields{field: "RUNNING"}))(b)
	}
	b.ReportMetric(float64(liveHeap()-before)/1e6, "MB-with-4-indexes")
}

// fillQueue submits jobs that stay pending, since their partition is down.
func fillQueue(b *testing.B, e *Env, n int) (keys []types.ObjectKey) {
	b.Cleanup(func() { OK(b, client.Jobs(e.Client).DeleteMany(context.Background(), keys)) })
	r := rand.New(rand.NewPCG(1, 0))
	for range n {
		desc := churnJob()
		word := pick(r, "train", "eval", "align", "render", "sweep")
		desc.Name, desc.Partition = new(fmt.Sprint(word, "-", r.IntN(1e6))), new("cloud")
		desc.CurrentWorkingDirectory, desc.StandardOutput = new(fmt.Sprint("/scratch/", word, "/", r.IntN(1e4))), nil
		desc.Comment, desc.TresPerNode = new(fmt.Sprintf(`{"run": %d}`, r.Uint64())), new(fmt.Sprint("gres/gpu:", 1+r.IntN(8)))
		desc.TimeLimit, desc.MemoryPerNode = api.Uint32(5+r.Int64N(55)), api.Uint64(pick[int64](r, 1024, 64000))
		job := Must(client.Jobs(e.Client).Create(b.Context(), api.V0044JobSubmitReq{Job: desc}, client.SkipReadBack))(b)
		keys = append(keys, job.GetKey())
	}
	return keys
}
