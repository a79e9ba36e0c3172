package fake

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onNew(func(c *Cluster) {
		c.jobs = jobTable{
			rows: map[int64]*jobRow{}, parts: map[int64][]int64{}, tasks: map[job.Key]int64{},
			records: map[int64][]*types.V0044JobRecord{}, changed: time.Now().Unix(),
		}
	})
	onAdd((*Cluster).addJob)
}

// jobTable holds the controller's jobs and accounting's records of them.
type jobTable struct {
	rows   map[int64]*jobRow
	lastID int64
	// changed is the second of the last change to rows.
	changed int64
	// records holds each job's runs, oldest first.
	records map[int64][]*types.V0044JobRecord

	// parts holds the ids under an array's or a leader's, and tasks the id of each
	// task that has a record of its own. Both outlive a purge, for accounting.
	parts map[int64][]int64
	tasks map[job.Key]int64

	runner jobRunner
}

// jobRow is one record of the controller.
type jobRow struct {
	types.V0044Job
	// pending holds, in order, the tasks of an array that share this record.
	pending []int64
	// fixedPriority says that an administrator has set the priority, which nice then cannot move.
	fixedPriority bool
}

// index makes a record findable by the ids that it is part of.
func (t *jobTable) index(id, whole int64, task api.V0044Uint32NoValStruct) {
	t.lastID = max(t.lastID, id)
	if whole > 0 && t.rows[id] == nil && t.records[id] == nil {
		t.parts[whole] = append(t.parts[whole], id)
	}
	if task.Set {
		t.tasks[job.Key{ID: whole, Form: job.Task, Index: task.Number}] = id
	}
}

// store takes note of a job that is new or has changed.
func (t *jobTable) store(j *jobRow) {
	t.index(j.JobId, max(j.ArrayJobId.Number, j.HetJobId.Number), j.ArrayTaskId)
	t.rows[j.JobId], t.changed = j, time.Now().Unix()
	j.ArrayTaskString = taskString(j.pending, j.ArrayMaxTasks.Number)
	t.account(j)
	t.runner.notice(j)
}

// idsOf returns the records that a key stands for, as Slurm's commands read it.
func (t *jobTable) idsOf(k job.Key) []int64 {
	switch parts := t.parts[k.ID]; {
	case k.Form == job.Task && t.tasks[k] > 0:
		return []int64{t.tasks[k]}
	case k.Form == job.Component && slices.Contains(parts, k.ID+k.Index):
		return []int64{k.ID + k.Index}
	case k.Form != job.Plain:
		return nil
	case parts != nil:
		return parts
	}
	return []int64{k.ID}
}

// under is idsOf for the controller, where a task may still be in its array's record.
func (t *jobTable) under(k job.Key) (rows []*jobRow) {
	for _, id := range t.idsOf(k) {
		if j := t.rows[id]; j != nil && (k.Form != job.Component || j.HetJobId.Number == k.ID) {
			rows = append(rows, j)
		}
	}
	if j := t.rows[k.ID]; rows == nil && j != nil && k.Form == job.Task {
		if _, shared := slices.BinarySearch(j.pending, k.Index); shared {
			return []*jobRow{j}
		}
	}
	return rows
}

func (t *jobTable) all() []*jobRow {
	return slices.SortedFunc(maps.Values(t.rows), func(a, b *jobRow) int { return cmp.Compare(a.JobId, b.JobId) })
}

// activeJobs returns the jobs that are pending, running or suspended. Callers must not change them.
func (c *Cluster) activeJobs() (active []*api.V0044JobInfo) {
	c.runJobs()
	for _, j := range c.jobs.all() {
		if j.isActive() {
			active = append(active, &j.V0044JobInfo)
		}
	}
	return active
}

func (j *jobRow) isActive() bool  { return j.HasState("PENDING", "RUNNING", "SUSPENDED") }
func (j *jobRow) isPending() bool { return j.HasState("PENDING") }

// evictJobs requeues or fails the jobs that run on a node that went down.
func (c *Cluster) evictJobs(node string) {
	c.runJobs()
	for _, j := range c.jobs.all() {
		if nodes, _ := j.NodeNames(); !j.isActive() || !slices.Contains(nodes, node) {
			continue
		}
		j.FailedNode = node
		c.jobs.end(j, "NODE_FAIL", exitedWith(0), time.Now())
		if j.Requeue && j.BatchFlag {
			c.jobs.requeue(j)
		}
	}
}

// addJob fills in what a sparse job leaves out.
func (c *Cluster) addJob(obj *types.V0044Job) error {
	user := cmp.Or(obj.UserName, "root")
	c.addUnixUser(user)
	j := c.newJob(user, &api.V0044JobDescMsg{Account: &obj.Account, Partition: &obj.Partition, Qos: &obj.Qos})
	field.Merge(&j.V0044JobInfo, &obj.V0044JobInfo)
	if j.BaseState() == "" {
		return errors.New("its state has only flags")
	}
	if j.ArrayTaskString != "" {
		var ok bool
		if j.pending, j.ArrayMaxTasks.Number, ok = parseArray(j.ArrayTaskString); !ok {
			return errors.New("its ArrayTaskString is not a list of tasks, such as 1-5,8%2")
		}
		j.ArrayTaskId, j.JobId = api.V0044Uint32NoValStruct{}, cmp.Or(j.JobId, j.ArrayJobId.Number)
	}
	if j.HetJobId.Number > 0 {
		j.JobId = cmp.Or(j.JobId, j.HetJobId.Number+j.HetJobOffset.Number)
	}
	j.JobId = cmp.Or(j.JobId, c.jobs.tasks[job.Key{ID: j.ArrayJobId.Number, Form: job.Task, Index: j.ArrayTaskId.Number}], max(c.jobs.lastID, j.ArrayJobId.Number)+1)
	if j.pending != nil {
		j.ArrayJobId = api.Uint32(cmp.Or(j.ArrayJobId.Number, j.JobId))
	}
	c.completeJob(j, obj)
	c.jobs.store(j)
	return nil
}

// completeJob gives an added job the times and the node that its state implies.
func (c *Cluster) completeJob(j *jobRow, given *types.V0044Job) {
	if j.isPending() {
		return
	}
	if !j.isActive() {
		j.EndTime = cmp.Or(given.EndTime, api.Time(time.Now()))
	}
	j.StartTime = cmp.Or(given.StartTime, given.EndTime, api.Time(time.Now()))
	j.SubmitTime = cmp.Or(given.SubmitTime, j.StartTime)
	if j.Nodes == "" && !j.HasState("CANCELLED") {
		j.Nodes, _ = hostlist.Compress(c.nodesFor(j))
	}
}
