package conformance

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // a pool's contents outlive one collection
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A running job is larger than a pending one. No test cluster runs 10,000, so this
// lists copies of one, each with its own id, name, comment, output and node.
func TestCacheHoldsRunningJobsIn4kBEach(t *testing.T) {
	const jobs = 10_000
	e, ctx := New(t), t.Context()
	desc := churnJob()
	desc.Script, desc.Name, desc.CpusPerTask = new("#!/bin/sh\nsleep 600"), new("train-SERIAL"), new(int64(4))
	desc.Comment, desc.StandardOutput = new(`{"run": "SERIAL-4f1c9a7e"}`), new("/tmp/train-SERIAL.out")
	job := Must(client.Jobs(e.Client).Create(ctx, api.V0044JobSubmitReq{Job: desc}))(t)
	t.Cleanup(func() { OK(t, e.Client.Delete(context.Background(), job)) })
	if !e.Real() {
		OK(t, e.Fake.StartJob(job.GetKey()))
	}
	Eventually(t, "the job running", func() bool {
		job = Must(client.Jobs(e.Client).Get(ctx, job.GetKey()))(t)
		return job.HasState("RUNNING")
	})
	info := job.V0044JobInfo
	info.JobId = 987654321
	record := []byte(strings.NewReplacer("987654321", "SERIAL", `"n0"`, `"nSERIAL"`).Replace(asJSON(info)))
	copies := e.Tap(func(*http.Request, http.RoundTripper) (*http.Response, error) {
		records := make([][]byte, jobs)
		for i := range records {
			records[i] = bytes.ReplaceAll(record, []byte("SERIAL"), fmt.Append(nil, 1_000_000+i))
		}
		body := fmt.Appendf(nil, `{"jobs":[%s]}`, bytes.Join(records, []byte(",")))
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(bytes.NewReader(body))}, nil
	})

	before := liveHeap()
	cached := cache.New(copies, cache.Options{PollInterval: time.Hour})
	Equal(t, len(Must(client.Jobs(cached).List(ctx))(t).Items), jobs)
	var held float64
	// On a busy machine, the goroutines that decoded the reply hold on to it for a moment longer.
	for range 10 {
		if held = float64(liveHeap()-before) / 1e6; held <= 40 {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	runtime.KeepAlive(cached)
	if t.Logf("%d jobs take %.1f MB", jobs, held); held > 40 {
		t.Error("that is more than 40 MB")
	}
}
