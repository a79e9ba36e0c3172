package fake_test

import (
	"errors"
	"fmt"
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

func jobRequest(d api.V0044JobDescMsg) api.V0044JobSubmitReq {
	d.CurrentWorkingDirectory, d.Environment = new("/tmp"), []string{"PATH=/bin"}
	return api.V0044JobSubmitReq{Script: new("#!/bin/sh\n"), Job: d}
}

func jobStatesOf(t *testing.T, c client.Client) string {
	var states []string
	for _, s := range Must(client.JobStates(c).List(t.Context()))(t).Items {
		states = append(states, s.JobId+":"+string(s.BaseState()))
	}
	return strings.Join(states, " ")
}

func TestRunJobsFollowsTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := fake.NewCluster()
		cluster.RunJobs(func(*types.V0044Job) fake.Run { return fake.Run{Duration: time.Hour} })
		c := cluster.Client()
		for _, d := range []api.V0044JobDescMsg{
			{Array: new("1-3%2")},
			{Dependency: new("afterok:1")},
			{TimeLimit: api.Minutes(time.Minute)},
			{Hold: new(true)},
			{Partition: new("cloud")},
			{BeginTime: api.Time(time.Now().Add(90 * time.Minute))},
		} {
			Must(client.Jobs(c).Create(t.Context(), jobRequest(d)))(t)
		}
		Equal(t, jobStatesOf(t, c), "1_3:PENDING 2_1:RUNNING 3_2:RUNNING 4:PENDING 5:RUNNING 6:PENDING 7:PENDING 8:PENDING")
		time.Sleep(150 * time.Minute)
		Equal(t, jobStatesOf(t, c), "1_3:COMPLETED 2_1:COMPLETED 3_2:COMPLETED 4:RUNNING 5:TIMEOUT 6:PENDING 7:PENDING 8:COMPLETED")
		Equal(t, Must(client.Jobs(c).Get(t.Context(), "4"))(t).Elapsed(), 30*time.Minute)
		OK(t, client.Jobs(c).Delete(t.Context(), "4"))
		Must(client.Jobs(c).Release(t.Context(), "6"))(t)
		time.Sleep(time.Hour)
		Equal(t, jobStatesOf(t, c), "1_3:COMPLETED 2_1:COMPLETED 3_2:COMPLETED 4:CANCELLED 5:TIMEOUT 6:COMPLETED 7:PENDING 8:COMPLETED")
	})
}

func TestMovingJobs(t *testing.T) {
	cluster := fake.NewCluster()
	c := cluster.Client()
	Must(client.Jobs(c).Create(t.Context(), jobRequest(api.V0044JobDescMsg{Array: new("1-3")})))(t)
	Equal(t, Reason(cluster.StartJob("9")), "fake: job 9: there is no such job")
	Equal(t, Reason(cluster.PurgeJob("1")), "fake: job 1 is not finished")
	Equal(t, Reason(cluster.EndJob("1", "RUNNING")), `fake: "RUNNING" is not a state that a job ends in`)

	OK(t, errors.Join(cluster.StartJob("1_2", "c0001", "c0002"), cluster.EndJob("1_3", "OUT_OF_MEMORY")))
	Equal(t, jobStatesOf(t, c), "1_1:PENDING 2_2:RUNNING 3_3:OUT_OF_MEMORY")
	Equal(t, Must(client.Jobs(c).Get(t.Context(), "1_2"))(t).Nodes, "c[0001-0002]")
	Must(client.Nodes(c).Update(t.Context(), "c0002", api.V0044UpdateNodeMsg{State: []api.V0044UpdateNodeMsgState{"DOWN"}, Reason: new("test")}))(t)
	Equal(t, jobStatesOf(t, c), "1_1:PENDING 2_2:PENDING 3_3:OUT_OF_MEMORY")
	OK(t, errors.Join(cluster.PurgeJob("1"), cluster.FinishJob("1", 0)))
	Equal(t, jobStatesOf(t, c), "1_1:COMPLETED 2_2:COMPLETED")
	Equal(t, Must(client.JobRecords(c).Get(t.Context(), "1_3"))(t).BaseState(), "OUT_OF_MEMORY")
}

func TestAddingSparseJobs(t *testing.T) {
	running := &types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 42, UserName: "carol", JobState: []api.V0044JobInfoJobState{"RUNNING"}}}
	array := &types.V0044Job{V0044JobInfo: api.V0044JobInfo{ArrayTaskString: "1-2"}}
	record := &types.V0044JobRecord{V0044Job: api.V0044Job{JobId: 7, Name: "old"}}
	c := fake.NewClientBuilder().WithObjects(running, running, array, record).Build()
	Equal(t, jobStatesOf(t, c), "42:RUNNING 43_1:PENDING 43_2:PENDING")
	j := Must(client.Jobs(c).Get(t.Context(), "42"))(t)
	_, started := j.Started()
	Equal(t, fmt.Sprint(j.UserName, j.Partition, j.Nodes, started), "carolmainn0true")
	Equal(t, Must(client.Jobs(c).Wait(t.Context(), "7"))(t).Name, "old")
	Equal(t, Must(client.Jobs(c).Create(t.Context(), jobRequest(api.V0044JobDescMsg{})))(t).JobId, 44)
}

// BenchmarkJobLife should take the same time whatever the queue holds.
func BenchmarkJobLife(b *testing.B) {
	for _, queued := range []int{0, 20000} {
		b.Run(fmt.Sprint("queued=", queued), func(b *testing.B) {
			cluster := fake.NewCluster()
			for range queued {
				OK(b, cluster.Add(&types.V0044Job{}))
			}
			jobs, req := client.Jobs(cluster.Client()), jobRequest(api.V0044JobDescMsg{})
			for b.Loop() {
				key := Must(jobs.Create(b.Context(), req))(b).GetKey()
				OK(b, errors.Join(cluster.StartJob(key), jobs.Delete(b.Context(), key), cluster.PurgeJob(key)))
			}
		})
	}
}

// BenchmarkRunArray should take the same time for each task, however many there are.
func BenchmarkRunArray(b *testing.B) {
	for _, tasks := range []int{1000, 20000} {
		b.Run(fmt.Sprint("tasks=", tasks), func(b *testing.B) {
			for b.Loop() {
				cluster := fake.NewCluster()
				cluster.RunJobs(nil)
				req := jobRequest(api.V0044JobDescMsg{Array: new(fmt.Sprint("1-", tasks))})
				Must(client.Jobs(cluster.Client()).Create(b.Context(), req, client.SkipReadBack))(b)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tasks), "ns/task")
		})
	}
}
