package fake

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

func init() {
	on("POST slurm/job/submit", scheduled(withBody((*Cluster).submitJob)))
	on("POST slurm/job/allocate", scheduled(withBody((*Cluster).allocateJob)))
}

func (c *Cluster) submitJob(r *request, req *api.V0044JobSubmitReq) response {
	leader := &req.Job
	if len(req.Jobs) > 0 {
		leader = &req.Jobs[0]
	}
	if deref(cmp.Or(req.Script, leader.Script)) == "" {
		return refusal(9000, "Query empty or incorrect type", `Populated "script" field is required for job submission`)
	}
	rows, code := c.enqueue(r, &req.Job, req.Jobs, true)
	if code != 0 {
		return jobRefusal(code)
	}
	reply := ok(payload{"job_id": rows[0].JobId, "step_id": "batch"})
	if rows[0].Hold {
		return reply.warn("Job submission resulted in non-zero return code: " + jobErrors[2042]).warn(jobErrors[2042])
	}
	return reply
}

// allocateJob serves only immediate requests: Slurm blocks on any other, and loses the job if it had to queue.
func (c *Cluster) allocateJob(r *request, req *api.V0044JobAllocReq) response {
	if len(req.Hetjob) > 0 || !deref(req.Job.Immediate) {
		return plain(http.StatusNotImplemented, "the fake allocates only with immediate")
	}
	if deref(req.Job.Dependency) != "" || req.Job.BeginTime.Number > time.Now().Unix() {
		return jobRefusal(2038)
	}
	rows, code := c.enqueue(r, &req.Job, nil, false)
	if code != 0 {
		return jobRefusal(code)
	}
	if j := rows[0]; c.overTimeLimit(j) {
		return ok(payload{"job_id": j.JobId})
	} else if !c.mayStart(j, time.Now()) || c.freeCPUs(c.nodesFor(j)) < j.Cpus.Number {
		c.jobs.end(j, "FAILED", exitedWith(1), time.Now())
		return jobRefusal(choose[int64](c.upPartition(j) == "", 2101, 2016))
	}
	c.startJob(rows[0], nil, time.Now())
	return ok(payload{"job_id": rows[0].JobId})
}

func (c *Cluster) freeCPUs(names []string) (free int64) {
	for _, n := range c.allNodes() {
		free += choose(slices.Contains(names, n.Name), n.Cpus, 0)
	}
	for _, j := range c.jobs.rows {
		if !j.HasState("RUNNING") {
			continue
		}
		nodes, _ := j.NodeNames()
		for _, name := range nodes {
			free -= choose(slices.Contains(names, name), j.Cpus.Number/int64(len(nodes)), 0)
		}
	}
	return free
}

// enqueue stores one job, or the components of a heterogeneous one, or returns Slurm's error number.
func (c *Cluster) enqueue(r *request, one *api.V0044JobDescMsg, het []api.V0044JobDescMsg, batch bool) (rows []*jobRow, code int64) {
	descs := het
	if len(het) == 0 {
		descs = []api.V0044JobDescMsg{*one}
	}
	if batch && len(descs[0].Environment) == 0 && descs[0].CurrentWorkingDirectory != nil {
		return nil, 2127
	}
	leader := c.jobs.lastID + 1
	for i := range descs {
		if i > 0 { // mail and licences are the leader's alone
			if descs[i].MailUser, descs[i].MailType = nil, nil; descs[i].Licenses != nil {
				return nil, 2048
			}
		}
		j, code := c.admit(r, &descs[i])
		if code != 0 {
			return nil, code
		}
		j.JobId, j.BatchFlag = leader+int64(i), batch
		if j.pending != nil {
			j.ArrayJobId = api.Uint32(j.JobId)
		}
		if len(het) > 0 {
			j.HetJobId, j.HetJobOffset, j.HetJobIdSet = api.Uint32(leader), api.Uint32(i), job.Text(leader)
		}
		if len(het) > 1 {
			j.HetJobIdSet += "-" + job.Text(leader+int64(len(het))-1)
		}
		rows = append(rows, j)
	}
	for _, j := range rows {
		c.jobs.store(j)
	}
	return rows, 0
}

// admit returns the job that d describes, without an id, or Slurm's error number.
func (c *Cluster) admit(r *request, d *api.V0044JobDescMsg) (*jobRow, int64) {
	user, known := c.jobUser(cmp.Or(deref(d.UserId), r.user))
	_, groupKnown := c.jobUser(cmp.Or(deref(d.GroupId), r.user)) // each user has a group of the same name
	switch {
	case !known:
		return nil, choose[int64](d.UserId != nil, 2166, 6010)
	case !groupKnown:
		return nil, 2164
	case user != r.user && r.user != "root":
		return nil, 2010
	case d.CurrentWorkingDirectory == nil:
		return nil, 2063
	case !c.isAdmin(r) && d.AdminComment != nil:
		return nil, 2002
	case !c.isAdmin(r) && deref(d.Nice) < 0:
		return nil, 2123
	case !c.isAdmin(r) && d.Priority.Number > 0:
		d.Priority = api.V0044Uint32NoValStruct{}
	}
	j := c.newJob(user, d)
	j.GroupName, _ = c.jobUser(cmp.Or(deref(d.GroupId), r.user))
	j.GroupId = c.uids[j.GroupName]
	if spec := deref(d.Array); spec != "" {
		if j.pending, j.ArrayMaxTasks.Number, known = parseArray(spec); !known {
			return nil, 2081
		}
	}
	return j, cmp.Or(c.checkJobNames(d), c.checkJobPlace(j), c.checkDependency(d), checkTimeMinimum(j), c.checkJobFits(j))
}

// jobUser looks a user up by name or by number.
func (c *Cluster) jobUser(s string) (string, bool) {
	if _, known := c.uids[s]; known {
		return s, true
	}
	for name, uid := range c.uids {
		if job.Text(uid) == s {
			return name, true
		}
	}
	return "", false
}

// newJob returns a pending job with Slurm's defaults for what d leaves out.
func (c *Cluster) newJob(user string, d *api.V0044JobDescMsg) *jobRow {
	zero32, zero64, now := api.Uint32(0), api.Uint64(0), api.Time(time.Now())
	j := &jobRow{fixedPriority: d.Priority.Number > 0}
	j.V0044JobInfo = api.V0044JobInfo{
		Cluster: clusterName, UserName: user, UserId: c.uids[user], GroupName: user, GroupId: c.uids[user], MailUser: user,
		JobState: []api.V0044JobInfoJobState{"PENDING"}, ExitCode: exitedWith(0), DerivedExitCode: exitedWith(0),
		ArrayJobId: zero32, ArrayMaxTasks: zero32, HetJobId: zero32, HetJobOffset: zero32, BatchFlag: true, Requeue: true,
		SubmitTime: now, EligibleTime: cmp.Or(d.BeginTime, now), StartTime: zero64, EndTime: zero64, Deadline: zero64,
		Priority: api.Uint32(1), TimeLimit: api.Unlimited(), TimeMinimum: zero32, MinimumTmpDiskPerNode: zero32,
		NodeCount: api.Uint32(1), CpusPerTask: api.Uint16(1), TasksPerNode: api.Uint16(0), MemoryPerCpu: api.Uint64(100),
		ContainerId: deref(d.ContainerId), Container: deref(d.Container),
	}
	for _, f := range job.Fields(d, &j.V0044JobInfo) {
		f.Store()
	}
	if jobdesc.HasNodeCount(d) || len(d.RequiredNodes) > 0 {
		j.NodeCount.Number, _ = jobdesc.Nodes(d)
	}
	j.Tasks = cmp.Or(j.Tasks, api.Uint32(j.NodeCount.Number*max(j.TasksPerNode.Number, 1)))
	j.Cpus = api.Uint32(max(j.Cpus.Number, j.Tasks.Number*j.CpusPerTask.Number))
	j.Partition = cmp.Or(j.Partition, c.defaultPartition())
	j.Account, j.Qos, j.AssociationId = c.jobAssociation(user, j.Account, j.Partition, j.Qos)
	if len(d.Argv) > 0 {
		j.Command = d.Argv[0]
	}
	j.Hold = j.Hold || j.Priority == zero32
	c.settle(j, d, "JobHeldUser")
	j.TresReqStr = fmt.Sprintf("cpu=%d,mem=%dM,node=%d,billing=%[1]d", j.Cpus.Number, j.memoryPerNode()*j.NodeCount.Number, j.NodeCount.Number)
	if gpus := jobdesc.GPUs(d, j.NodeCount.Number); gpus > 0 {
		j.TresReqStr += ",gres/gpu=" + job.Text(gpus)
	}
	return j
}

// settle works out what follows from the fields that d has set in j.
func (c *Cluster) settle(j *jobRow, d *api.V0044JobDescMsg, heldBy string) {
	j.Partition, j.MailUser, j.Wckey = cmp.Or(j.Partition, c.defaultPartition()), cmp.Or(j.MailUser, j.UserName), strings.ToLower(j.Wckey)
	if d.MemoryPerNode.Set && j.MemoryPerNode == d.MemoryPerNode {
		j.MemoryPerCpu = api.V0044Uint64NoValStruct{}
	} else if j.MemoryPerCpu.Set {
		j.MemoryPerNode = api.V0044Uint64NoValStruct{}
	}
	if len(d.MailType) > 0 {
		j.MailType = nil
		for _, event := range d.MailType {
			j.MailType = append(j.MailType, api.V0044JobInfoMailType(event))
		}
	}
	if j.Dependency != "" && !strings.Contains(j.Dependency, "(") {
		j.Dependency = strings.ReplaceAll(j.Dependency, ",", "(unfulfilled),") + "(unfulfilled)"
	}
	if j.Hold {
		j.Priority, j.StateReason = api.Uint32(0), heldBy
		return
	}
	j.Priority, j.StateReason = api.Uint32(max(j.Priority.Number, 1)), "None"
	if j.isPending() && c.upPartition(j) == "" {
		j.StateReason = "PartitionDown"
	}
}

func (j *jobRow) memoryPerNode() int64 {
	return j.MemoryPerNode.Number + j.MemoryPerCpu.Number*j.Cpus.Number/max(j.NodeCount.Number, 1)
}
