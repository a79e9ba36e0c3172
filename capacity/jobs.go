package capacity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// waitingJob is a pending job, or the pending tasks of an array.
type waitingJob struct {
	partitions []*partition
	// each is what one of the tasks asks for, over all its nodes.
	each               Amount
	tasks, nodes       int64
	gpuModel, features string
}

func unfinishedJobs(ctx context.Context, c client.Client) (jobs []*types.V0044Job, _ error) {
	for j, err := range client.Jobs(c).All(ctx) {
		if err != nil {
			return nil, err
		}
		if !j.IsFinished() {
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

func (s *Snapshot) addJobs(ctx context.Context, c client.Client, jobs []*types.V0044Job) error {
	tasks, err := pendingTasks(ctx, c, jobs)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		partitions := s.partitionsNamed(strings.Split(j.Partition, ","))
		if !j.HasState(api.V0044JobInfoJobStatePENDING) {
			err = s.addRunning(j, partitions)
		} else if err = s.addWaiting(j, partitions, max(tasks[j.JobId], 1)); err == nil {
			err = s.addClaims(j, partitions)
		}
		if err != nil {
			return reply.Broken(false, "job %d: %v", j.JobId, err)
		}
	}
	return nil
}

// pendingTasks counts the tasks of each pending array. A job's own list of them is cut short.
func pendingTasks(ctx context.Context, c client.Client, jobs []*types.V0044Job) (map[int64]int64, error) {
	tasks := map[int64]int64{}
	if !slices.ContainsFunc(jobs, func(j *types.V0044Job) bool { return j.ArrayTaskString != "" }) {
		return tasks, nil
	}
	for row, err := range client.JobStates(c).All(ctx) {
		if err != nil {
			return nil, err
		}
		if row.HasState(api.V0044JobInfoJobStatePENDING) {
			tasks[row.RecordID()]++
		}
	}
	return tasks, nil
}

func (s *Snapshot) addRunning(j *types.V0044Job, partitions []*partition) error {
	exclusive := slices.Contains(j.Shared, api.V0044JobInfoSharedNone) || slices.ContainsFunc(partitions, (*partition).exclusive)
	return s.onNodes(j.Nodes, func(n *node) {
		// Its CPUs do not tell: they read as free while it is suspended.
		if n.busy = true; exclusive {
			n.holder = fmt.Sprint("job ", j.JobId)
		}
		for _, p := range partitions {
			if !slices.Contains(n.hosts, p) {
				n.hosts = append(n.hosts, p)
			}
		}
	})
}

func (s *Snapshot) addWaiting(j *types.V0044Job, partitions []*partition, tasks int64) error {
	each, err := amountOf(j.TresReqStr)
	w := waitingJob{partitions: partitions, each: each, tasks: tasks, nodes: max(j.NodeCount.Number, 1), features: j.Features}
	for _, entry := range jobdesc.Entries(jobdesc.Join(j.TresPerJob, j.TresPerNode, j.TresPerSocket, j.TresPerTask)) {
		if t := jobdesc.ParseTres(entry); t.Name == jobdesc.GPU {
			w.gpuModel = t.Model
		}
	}
	s.waiting = append(s.waiting, w)
	return err
}

// addClaims marks what Slurm keeps for a job whose turn has come. Until it
// starts, only backfill gives those nodes to the jobs behind it.
func (s *Snapshot) addClaims(j *types.V0044Job, partitions []*partition) error {
	if j.Hold || slices.Contains([]string{"BeginTime", "Dependency", "DependencyNeverSatisfied"}, j.StateReason) {
		return nil
	}
	// A job keeps the nodes that it names whatever it waits for, and others only while it waits for room.
	var named int64
	// The list is as its user typed it. One that cannot be read names none, so the job waits for any.
	_ = s.onNodes(j.RequiredNodes, func(n *node) { n.awaited, named = true, named+1 })
	if j.ResvName != "" {
		s.awaitedReservations[j.ResvName] = true
	} else if named < max(j.NodeCount.Number, 1) && slices.Contains([]string{"None", "Resources", "Priority"}, j.StateReason) {
		for _, p := range partitions {
			p.queued = true
		}
	}
	start, known := j.StartTime.Time()
	return s.onNodes(j.ScheduledNodes, func(n *node) {
		if known && (n.planned.IsZero() || n.planned.Equal(unknownPlan) || start.Before(n.planned)) {
			n.planned = start
		}
	})
}

// onNodes calls f with each node of a hostlist.
func (s *Snapshot) onNodes(list string, f func(*node)) error {
	names, err := hostlist.Expand(list)
	for _, name := range names {
		if n := s.nodeNamed[name]; n != nil {
			f(n)
		}
	}
	return err
}
