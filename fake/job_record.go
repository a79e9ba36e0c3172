package fake

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onAdd((*Cluster).addJobRecord)
	on("GET slurmdb/jobs", scheduled((*Cluster).listJobRecords))
	on("GET slurmdb/job/{}", scheduled(withJobKey(func(c *Cluster, _ *request, k job.Key) response {
		return foundJobRecords(c.jobs.runsOf(c.jobs.recordIDs(k)), func(*types.V0044JobRecord) bool { return true })
	})))
	on("POST slurmdb/job/{}", scheduled(withJobKey(func(c *Cluster, r *request, k job.Key) response {
		return withBody(func(c *Cluster, r *request, m *api.V0044JobModify) response { return c.modifyJobRecord(r, k, m) })(c, r)
	})))
}

// account brings the record of a job's current run up to date, at once where Slurm takes some seconds.
func (t *jobTable) account(j *jobRow) {
	runs := t.records[j.JobId]
	if len(runs) == 0 || runs[len(runs)-1].RestartCnt != j.RestartCnt {
		run := &types.V0044JobRecord{}
		run.DerivedExitCode, run.Nodes = j.DerivedExitCode, "None assigned"
		run.Tres.Requested, _ = api.ParseTres(j.TresReqStr)
		runs = append(runs, run)
		t.records[j.JobId] = runs
	}
	r := runs[len(runs)-1]
	r.JobId, r.Name, r.Cluster, r.User, r.Group = j.JobId, cmp.Or(j.Name, "allocation"), j.Cluster, j.UserName, j.GroupName
	r.Account, r.Partition, r.Qos, r.Reservation.Name, r.Wckey.Wckey = j.Account, j.Partition, j.Qos, j.ResvName, j.Wckey
	r.Array.JobId, r.Array.TaskId, r.RestartCnt, r.Hold, r.Priority = j.ArrayJobId.Number, j.ArrayTaskId, j.RestartCnt, j.Hold, j.Priority
	r.WorkingDirectory, r.Stdin, r.Stdout, r.Stderr = j.CurrentWorkingDirectory, j.StandardInput, j.StandardOutput, j.StandardError
	r.State = api.V0044Job_State{Current: []api.V0044JobStateCurrent{api.V0044JobStateCurrent(j.BaseState())}, Reason: "None"}
	r.Time.Submission, r.Time.Limit, r.ExitCode = j.SubmitTime.Number, j.TimeLimit, choose(j.isActive(), exitedWith(0), j.ExitCode)
	if _, started := j.Started(); started {
		accountStart(r, j)
	}
	if !j.isActive() {
		r.Time.Start, r.Time.End = cmp.Or(r.Time.Start, math.MaxUint32-1), j.EndTime.Number
	}
}

// accountStart adds what accounting learns only when a job starts.
func accountStart(r *types.V0044JobRecord, j *jobRow) {
	r.Time.Start, r.Nodes, r.AllocationNodes = j.StartTime.Number, j.Nodes, j.NodeCount.Number
	if r.Tres.Allocated == nil {
		r.Tres.Allocated, _ = api.ParseTres(j.TresAllocStr)
	}
	if j.HetJobId.Number > 0 {
		r.Het = api.V0044Job_Het{JobId: j.HetJobId.Number, JobOffset: j.HetJobOffset}
	}
	if !j.BatchFlag {
		return
	}
	step := api.V0044Step{ExitCode: r.ExitCode, State: []api.V0044StepState{api.V0044StepState(j.BaseState())}}
	step.Step.Id, step.Step.Name, step.Time.Start = job.Text(j.JobId)+".batch", "batch", j.StartTime
	step.Nodes, step.Tasks.Count = api.V0044Step_Nodes{Count: 1, Range: j.BatchHost, List: []string{j.BatchHost}}, 1
	if !j.isActive() {
		step.Time.End, step.Time.Elapsed = j.EndTime, j.EndTime.Number-j.StartTime.Number
	}
	r.Steps = api.V0044StepList{step}
}

func (c *Cluster) addJobRecord(r *types.V0044JobRecord) error {
	t := &c.jobs
	r.JobId = cmp.Or(r.JobId, max(t.lastID, r.Array.JobId)+1)
	r.Cluster, r.User, r.Partition = cmp.Or(r.Cluster, clusterName), cmp.Or(r.User, "root"), cmp.Or(r.Partition, c.defaultPartition())
	c.addUnixUser(r.User)
	account, qos, _ := c.jobAssociation(r.User, r.Account, r.Partition, r.Qos)
	r.Account, r.Qos = cmp.Or(r.Account, account), cmp.Or(r.Qos, qos)
	if r.State.Current == nil {
		r.State.Current = []api.V0044JobStateCurrent{"COMPLETED"}
	}
	if r.IsFinished() {
		r.Time.End = cmp.Or(r.Time.End, time.Now().Unix())
		r.Time.Start = cmp.Or(r.Time.Start, r.Time.End-r.Time.Elapsed)
	}
	r.Time.Submission = cmp.Or(r.Time.Submission, r.Time.Start, time.Now().Unix())
	t.index(r.JobId, max(r.Array.JobId, r.Het.JobId), r.Array.TaskId)
	t.records[r.JobId] = []*types.V0044JobRecord{r}
	return nil
}

// recordIDs is idsOf for accounting, where a leader's id stands only for the leader.
func (t *jobTable) recordIDs(k job.Key) []int64 {
	if runs := t.records[k.ID]; k.Form == job.Plain && runs != nil && runs[0].Array.JobId == 0 {
		return []int64{k.ID}
	}
	return t.idsOf(k)
}

func (t *jobTable) runsOf(ids []int64) (runs []*types.V0044JobRecord) {
	for _, id := range ids {
		runs = append(runs, t.records[id]...)
	}
	return runs
}

func foundJobRecords(runs []*types.V0044JobRecord, keep func(*types.V0044JobRecord) bool) response {
	var kept []*api.V0044Job
	for _, r := range runs {
		if _, started := r.Started(); started {
			r.Time.Elapsed = cmp.Or(r.Time.End, time.Now().Unix()) - r.Time.Start
		}
		if keep(r) {
			kept = append(kept, &r.V0044Job)
		}
	}
	return found("jobs", kept)
}

func (c *Cluster) listJobRecords(r *request) response {
	q := r.query
	if _, known := c.jobUser(q.Get("users")); q.Has("users") && !known {
		return jobRefusal(2166)
	}
	if q.Has("qos") {
		qos := c.qos.byIDOrName(q.Get("qos"))
		if qos == nil || job.Text(*qos.Id) != q.Get("qos") {
			return failure(http.StatusInternalServerError, -1, "Unspecified error", "the filter takes a QoS's id")
		}
		q.Set("qos", *qos.Name)
	}
	ids := slices.Sorted(maps.Keys(c.jobs.records))
	if k, err := job.ParseKey(q.Get("step")); err == nil {
		ids = choose(q.Get("whole_hetjob") == "true", c.jobs.idsOf(k), c.jobs.recordIDs(k))
	}
	return foundJobRecords(c.jobs.runsOf(ids), recordFilter(q))
}

func recordFilter(q url.Values) func(*types.V0044JobRecord) bool {
	from, _ := strconv.ParseInt(q.Get("start_time"), 10, 64)
	to, _ := strconv.ParseInt(q.Get("end_time"), 10, 64)
	is := func(param, value string) bool { return !q.Has(param) || strings.EqualFold(q.Get(param), value) }
	return func(r *types.V0044JobRecord) bool {
		return (to == 0 || r.Time.Submission <= to) && (r.Time.End == 0 || r.Time.End >= from) && is("users", r.User) &&
			is("account", r.Account) && is("qos", r.Qos) && is("job_name", r.Name) && is("state", string(r.BaseState()))
	}
}

func (c *Cluster) modifyJobRecord(r *request, k job.Key, m *api.V0044JobModify) response {
	var results []string
	for _, id := range c.jobs.recordIDs(k) {
		runs := c.jobs.records[id]
		if runs == nil {
			continue
		}
		run := runs[len(runs)-1]
		switch adminOnly := m.Comment.Administrator != nil || m.Comment.System != nil || m.Tres.Allocated != nil; {
		case !c.isAdmin(r) && (run.User != r.user || adminOnly):
			return accessDenied
		case m.Wckey != nil: // the site does not track wckeys
			return ok(payload{"results": []string{}}).warn("slurmdb_job_modify() found nothing")
		}
		c.modifyRun(run, m)
		results = append(results, job.Text(id)+" submitted at "+time.Unix(run.Time.Submission, 0).Format("2006-01-02T15:04:05"))
	}
	if results == nil {
		return notModified
	}
	return ok(payload{"results": results})
}

func (c *Cluster) modifyRun(r *types.V0044JobRecord, m *api.V0044JobModify) {
	for to, from := range map[*string]*string{
		&r.Comment.Administrator: m.Comment.Administrator, &r.Comment.Job: m.Comment.Job, &r.Comment.System: m.Comment.System, &r.Extra: m.Extra,
	} {
		*to = *cmp.Or(from, to)
	}
	if status, set := m.DerivedExitCode.ReturnCode.Value(); set { // as wait(2) gives it
		r.DerivedExitCode = choose(status&0x7f != 0, killedBy(status&0x7f), exitedWith(uint8(status>>8)))
	}
	for _, t := range c.mergeTres(nil, m.Tres.Allocated) {
		r.Tres.Allocated = append(slices.DeleteFunc(r.Tres.Allocated, func(old api.V0044Tres) bool { return old.Key() == t.Key() }), t)
	}
}
