package fake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/types"
)

// StartJob runs a pending job, even a held one, on the given nodes or else on
// the first usable ones of its partition, however busy they are.
//
// Here and in the other methods for jobs, the id of an array or of a
// heterogeneous job means all its parts, and "37_2" or "43+1" means one. Parts
// in the wrong state are left alone; it is an error if all are.
func (c *Cluster) StartJob(key types.ObjectKey, nodes ...string) error {
	if _, err := hostlist.Compress(nodes); err != nil {
		return fmt.Errorf("fake: job %s: %w", key, err)
	}
	return c.moveJob(key, "pending", (*jobRow).isPending, func(j *jobRow) { c.startJob(j, nodes, time.Now()) })
}

// FinishJob ends a job as its script would: COMPLETED for the exit code 0, and
// otherwise FAILED. A pending job is started first.
func (c *Cluster) FinishJob(key types.ObjectKey, exitCode uint8) error {
	return c.endJob(key, stateAfter(exitCode), func(*jobRow) api.V0044ProcessExitCodeVerbose { return exitedWith(exitCode) })
}

// EndJob ends a job in any final state, such as TIMEOUT or NODE_FAIL. A pending job is started first.
func (c *Cluster) EndJob(key types.ObjectKey, state api.V0044JobInfoJobState) error {
	var ended types.V0044Job
	if ended.JobState = append(ended.JobState, state); !ended.IsFinished() {
		return fmt.Errorf("fake: %q is not a state that a job ends in", state)
	}
	if state == "COMPLETED" || state == "FAILED" {
		return c.FinishJob(key, choose[uint8](state == "FAILED", 1, 0))
	}
	return c.endJob(key, state, (*jobRow).exitOnKill)
}

func (c *Cluster) endJob(key types.ObjectKey, state api.V0044JobInfoJobState, exit func(*jobRow) api.V0044ProcessExitCodeVerbose) error {
	return c.moveJob(key, "pending or running", (*jobRow).isActive, func(j *jobRow) {
		if j.isPending() {
			c.startJob(j, nil, time.Now())
		}
		c.jobs.end(j, state, exit(j), time.Now())
	})
}

// RequeueJob makes a job that has started, or ended, pending again under the same id.
func (c *Cluster) RequeueJob(key types.ObjectKey) error {
	return c.moveJob(key, "running or finished", func(j *jobRow) bool { return !j.isPending() }, c.jobs.requeue)
}

// PurgeJob makes the controller forget a finished job, as it does after MinJobAge. Accounting keeps it.
func (c *Cluster) PurgeJob(key types.ObjectKey) error {
	return c.moveJob(key, "finished", func(j *jobRow) bool { return !j.isActive() }, func(j *jobRow) {
		delete(c.jobs.rows, j.JobId)
		c.jobs.changed = time.Now().Unix()
	})
}

// moveJob calls move on each record of key that is in the state wanted, giving pending tasks their own.
func (c *Cluster) moveJob(key types.ObjectKey, wanted string, is func(*jobRow) bool, move func(*jobRow)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runJobs()
	defer c.runJobs()
	k, err := job.ParseKey(key)
	rows := c.jobs.under(k)
	if rows == nil {
		return fmt.Errorf("fake: job %s: %w", key, cmp.Or(err, errors.New("there is no such job")))
	}
	if rows = slices.DeleteFunc(rows, func(j *jobRow) bool { return !is(j) }); len(rows) == 0 {
		return fmt.Errorf("fake: job %s is not %s", key, wanted)
	}
	for _, j := range rows {
		switch {
		case j.pending == nil || !j.isPending():
			move(j)
		case k.Form == job.Task:
			move(c.jobs.split(j, k.Index))
		default:
			for j.pending != nil {
				move(c.jobs.split(j, j.pending[0]))
			}
		}
	}
	return nil
}

// nodesFor picks a job's nodes. It may find too few.
func (c *Cluster) nodesFor(j *jobRow) (nodes []string) {
	if nodes, _ = hostlist.Expand(j.RequiredNodes); len(nodes) > 0 {
		return nodes
	}
	excluded, _ := hostlist.Expand(j.ExcludedNodes)
	partition := c.startPartition(j)
	for _, n := range c.allNodes() {
		unusable := slices.ContainsFunc(n.State, func(s api.V0044NodeState) bool { return s == "DOWN" || s == "DRAIN" || s == "FAIL" || s == "FUTURE" })
		if slices.Contains(n.Partitions, partition) && !unusable && j.fits(n) && !slices.Contains(excluded, n.Name) {
			if nodes = append(nodes, n.Name); int64(len(nodes)) >= j.NodeCount.Number {
				break
			}
		}
	}
	return nodes
}

func (c *Cluster) startPartition(j *jobRow) string {
	first, _, _ := strings.Cut(j.Partition, ",")
	return cmp.Or(c.upPartition(j), first)
}

func (c *Cluster) startJob(j *jobRow, nodes []string, at time.Time) {
	if len(nodes) == 0 {
		nodes = c.nodesFor(j)
	}
	j.Partition = c.startPartition(j)
	if p := c.jobPartition(j.Partition); len(nodes) == 0 && p != nil { // a test insists
		nodes, _ = hostlist.Expand(p.Nodes.Configured)
		nodes = nodes[:min(len(nodes), 1)]
	}
	if j.Nodes, _ = hostlist.Compress(nodes); len(nodes) > 0 {
		j.BatchHost, j.NodeCount = nodes[0], api.Uint32(len(nodes))
	}
	j.JobState, j.StateReason, j.Dependency = []api.V0044JobInfoJobState{"RUNNING"}, "None", ""
	j.Hold, j.Priority, j.ExitCode = false, api.Uint32(max(j.Priority.Number, 1)), exitedWith(0)
	j.StartTime, j.TresAllocStr, j.LicensesAllocated = api.Time(at), j.TresReqStr, j.Licenses
	j.EndTime = j.timeout()
	c.jobs.store(j)
	c.jobs.runner.started(j, at)
}

// timeout returns when a started job's time limit runs out. Slurm takes a year for none.
func (j *jobRow) timeout() api.V0044Uint64NoValStruct {
	return api.Uint64(j.StartTime.Number + 60*cmp.Or(j.TimeLimit.Number, 365*24*60))
}

func (t *jobTable) end(j *jobRow, state api.V0044JobInfoJobState, exit api.V0044ProcessExitCodeVerbose, at time.Time) {
	if j.isPending() {
		j.StartTime = api.Time(at)
	}
	j.JobState, j.ExitCode, j.EndTime = []api.V0044JobInfoJobState{state}, exit, api.Time(at)
	if state == "FAILED" {
		j.StateReason = "NonZeroExitCode"
	}
	t.store(j)
}

func (t *jobTable) requeue(j *jobRow) {
	if j.isActive() {
		t.end(j, "PENDING", j.ExitCode, time.Now())
		runs := t.records[j.JobId]
		runs[len(runs)-1].State.Current, runs[len(runs)-1].Time.End = []api.V0044JobStateCurrent{"PENDING", "REQUEUED"}, j.EndTime.Number
	}
	j.JobState, j.StateReason, j.RestartCnt = []api.V0044JobInfoJobState{"PENDING"}, "BeginTime", j.RestartCnt+1
	if j.Hold {
		j.Priority, j.StateReason = api.Uint32(0), "JobHeldUser"
	}
	j.SubmitTime, j.StartTime, j.EndTime = api.Time(time.Now()), api.Uint64(0), api.Uint64(0)
	j.Nodes, j.BatchHost, j.TresAllocStr, j.LicensesAllocated = "", "", "", ""
	t.store(j)
}

func stateAfter(exitCode uint8) api.V0044JobInfoJobState {
	return choose[api.V0044JobInfoJobState](exitCode == 0, "COMPLETED", "FAILED")
}

func exitedWith(code uint8) api.V0044ProcessExitCodeVerbose {
	status := choose[api.V0044ProcessExitCodeVerboseStatus](code == 0, "SUCCESS", "ERROR")
	return api.V0044ProcessExitCodeVerbose{Status: []api.V0044ProcessExitCodeVerboseStatus{status}, ReturnCode: api.Uint32(code)}
}

func killedBy(signal int64) api.V0044ProcessExitCodeVerbose {
	return api.V0044ProcessExitCodeVerbose{
		Status: []api.V0044ProcessExitCodeVerboseStatus{"SIGNALED"},
		Signal: api.V0044ProcessExitCodeVerbose_Signal{Id: api.Uint16(signal), Name: new(job.SignalName(signal))},
	}
}

// exitOnKill returns the exit code of a job that Slurm ends: a script dies of SIGTERM.
func (j *jobRow) exitOnKill() api.V0044ProcessExitCodeVerbose {
	return choose(j.BatchFlag && !j.isPending(), killedBy(15), j.ExitCode)
}
