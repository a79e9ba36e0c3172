package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// samples maps each series of a scrape, as it is written, to its value.
type samples map[string]float64

func parse(t *testing.T, page string) samples {
	all := samples{}
	for line := range strings.Lines(page) {
		if at := strings.LastIndex(line, " "); !strings.HasPrefix(line, "#") {
			all[line[:at]] = Must(strconv.ParseFloat(strings.TrimSpace(line[at:]), 64))(t)
		}
	}
	return all
}

func start(t *testing.T, e *Env, poll time.Duration) (scrape func() samples) {
	cached, metrics, err := newExporter(e.Config, Must(newTelemetry(t.Context(), "", slog.DiscardHandler))(t), poll)
	OK(t, err)
	go func() { _ = cached.Start(t.Context()) }()
	return func() samples {
		page := httptest.NewRecorder()
		metrics.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		Equal(t, page.Code, http.StatusOK)
		return parse(t, page.Body.String())
	}
}

func TestGaugesFollowTheCluster(t *testing.T) {
	e, ctx := New(t), t.Context()
	scrape := start(t, e, 100*time.Millisecond)
	var before samples
	Eventually(t, "earlier jobs ending", func() bool {
		before = scrape()
		return before[`slurm_up{kind="nodes"}`] == 1 && before[`slurm_cpus{state="allocated"}`] == 0
	})
	for _, hold := range []bool{false, true, true} {
		job := Must(client.Jobs(e.Client).Create(ctx, api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
			Hold: &hold, CpusPerTask: new(int64(2)), MemoryPerNode: api.Uint64(100), Script: new("#!/bin/sh\nsleep 600"),
			CurrentWorkingDirectory: new("/tmp"), StandardOutput: new("/dev/null"), Environment: []string{"PATH=/usr/bin:/bin"},
		}}))(t)
		t.Cleanup(func() { OK(t, e.Client.Delete(context.Background(), job)) })
		if !hold && !e.Real() {
			OK(t, e.Fake.StartJob(job.GetKey()))
		}
	}
	Must(client.Nodes(e.Client).Drain(ctx, "c0001", "test"))(t)
	t.Cleanup(func() { Must(client.Nodes(e.Client).Undrain(context.Background(), "c0001"))(t) })

	var now samples
	for series, rise := range (samples{
		`slurm_jobs{partition="main",state="RUNNING"}`: 1, `slurm_jobs{partition="main",state="PENDING"}`: 2,
		`slurm_nodes{state="MIXED",usable="true"}`: 1, `slurm_nodes{state="IDLE",usable="false"}`: 1,
		`slurm_cpus{state="allocated"}`: 2, `slurm_cpus{state="unusable"}`: 64, `slurm_cpus{state="idle"}`: -66,
		`slurm_memory_bytes{state="allocated"}`: 100 << 20, `slurm_memory_bytes{state="unusable"}`: 512000 << 20,
	}) {
		Eventually(t, fmt.Sprint(series, " rising by ", rise), func() bool {
			now = scrape()
			return now[series]-before[series] == rise
		})
	}
	if e.Real() {
		cpus := func(state string) float64 { return now[`slurm_cpus{state="`+state+`"}`] }
		allocated, idle, other := cpus("allocated"), cpus("idle"), cpus("unusable")
		Equal(t, fmt.Sprintf("%v/%v/%v/%v", allocated, idle, other, allocated+idle+other), e.Run("sinfo", "-h", "-o", "%C"))
	}
}

func TestScrapesCostNothingAndAnOutageIsNoEmptyCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pending, lists = `slurm_jobs{partition="main",state="PENDING"}`, `slurm_client_requests_total{code="200",operation="slurm_get_jobs"}`
		e := Fake(t)
		OK(t, e.Fake.Add(&types.V0044Job{}))
		scrape := start(t, e, 10*time.Second)
		scrape()
		first := scrape()
		Equal(t, []float64{first[pending], first[lists], first[`slurm_up{kind="jobs"}`]}, []float64{1, 1, 1})
		Equal(t, first[`slurm_client_request_duration_seconds_count{operation="slurm_get_nodes"}`], 1)
		Equal(t, first[`slurm_client_bytes_total{direction="received",operation="slurm_get_jobs"}`] > 1000, true)
		Equal(t, scrape(), first)

		e.Fake.Stop(fake.Slurmrestd)
		time.Sleep(2 * time.Minute)
		down := scrape()
		for series, value := range down {
			if !strings.HasPrefix(series, "slurm_client_") && (!strings.HasPrefix(series, "slurm_up") || value != 0) {
				t.Errorf("in an outage, %s is %v", series, value)
			}
		}
		failed := down[`slurm_client_requests_total{code="0",operation="slurm_get_nodes"}`]
		Equal(t, failed > 0, true)
		Equal(t, down[`slurm_client_attempts_total{operation="slurm_get_nodes"}`], 1+3*failed)

		e.Fake.Start(fake.Slurmrestd)
		time.Sleep(20 * time.Second)
		Equal(t, scrape()[pending], 1)
	})
}
