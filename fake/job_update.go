package fake

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
)

func init() {
	on("POST slurm/job/{}", scheduled(withJobKey(func(c *Cluster, r *request, k job.Key) response {
		return withBody(func(c *Cluster, r *request, d *api.V0044JobDescMsg) response { return c.updateJob(r, k, d) })(c, r)
	})))
}

func (c *Cluster) updateJob(r *request, k job.Key, d *api.V0044JobDescMsg) response {
	j := c.jobs.rows[k.ID] // the offset of a component is ignored
	switch {
	case k.Form == job.Task:
		return refusal(9000, "Query empty or incorrect type", "Submit job update against Array Job's JobID instead of array task id.")
	case j == nil:
		return jobNotFound
	}
	code := c.refuseWholeUpdate(r, j, d)
	if code == 0 {
		code = c.applyJobUpdate(r, j, d)
	}
	if code != 0 {
		return jobRefusal(code)
	}
	return ok(payload{"results": nil})
}

// refuseWholeUpdate returns the error number of a refusal that comes before any change, or 0.
func (c *Cluster) refuseWholeUpdate(r *request, j *jobRow, d *api.V0044JobDescMsg) int64 {
	moves := func(to *string, from string) bool { return to != nil && !strings.EqualFold(*to, from) }
	switch {
	case j.UserName != r.user && !c.isAdmin(r):
		return 2010
	case !j.isActive():
		return 2084
	case d.AdminComment != nil && !c.isAdmin(r):
		return 2002
	case !j.isPending() && (moves(d.Partition, j.Partition) || moves(d.Qos, j.Qos) || moves(d.Account, j.Account)):
		return cmp.Or(c.checkJobNames(d), 2073)
	}
	return c.checkJobNames(d)
}

// applyJobUpdate stores field after field, up to the first that it must refuse.
func (c *Cluster) applyJobUpdate(r *request, j *jobRow, d *api.V0044JobDescMsg) (code int64) {
	was := j.V0044JobInfo
	applied := &api.V0044JobDescMsg{MemoryPerNode: d.MemoryPerNode}
	byAdmin := false
	for _, f := range job.Fields(d, &j.V0044JobInfo) {
		if code = c.refuseJobField(r, j, d, f); code != 0 {
			break
		}
		if !j.ignores(f.Name) {
			f.Store()
		}
		if f.Name == "priority" {
			j.Hold = j.Priority == api.Uint32(0)
			j.fixedPriority, j.Nice = c.isAdmin(r), choose(j.Hold, j.Nice, 0)
		}
		j.fixedPriority = j.fixedPriority && !j.Hold
		byAdmin = byAdmin || (f.Name == "hold" || f.Name == "priority") && c.isAdmin(r)
	}
	if code == 0 {
		applied.MailType, j.EligibleTime = d.MailType, cmp.Or(d.BeginTime, j.EligibleTime)
		if n, err := strconv.ParseInt(deref(d.Array), 10, 32); err == nil && j.pending != nil {
			j.ArrayMaxTasks = api.Uint32(n)
		}
	}
	c.reassociate(j, &was)
	j.Cpus.Number = max(j.Cpus.Number, j.Tasks.Number)
	if !j.isPending() {
		j.EndTime = j.timeout()
	}
	c.settle(j, applied, heldBy(&was, byAdmin))
	c.jobs.store(j)
	return code
}

// ignores reports whether an update of the field is accepted, and changes nothing.
func (j *jobRow) ignores(field string) bool {
	return field == "nice" && j.fixedPriority || !j.isPending() && (field == "time_minimum" || field == "deadline")
}

// reassociate takes back an account or a QoS that does not exist, which Slurm ignores.
func (c *Cluster) reassociate(j *jobRow, was *api.V0044JobInfo) {
	if j.Qos != was.Qos && slices.ContainsFunc(commaList(j.Qos), func(name string) bool { return c.qos.byName(name) == nil }) {
		j.Qos = was.Qos
	}
	account, qos, id := c.jobAssociation(j.UserName, j.Account, j.Partition, j.Qos)
	if j.Qos = qos; j.Account != was.Account && (j.Account == "" || strings.EqualFold(account, j.Account)) {
		j.Account, j.AssociationId = account, id
	} else {
		j.Account = was.Account
	}
}

// heldBy returns the reason of a job, should it be held. An administrator's hold outranks the owner's.
func heldBy(was *api.V0044JobInfo, byAdmin bool) string {
	return choose(byAdmin || was.StateReason == "JobHeldAdmin", "JobHeldAdmin", "JobHeldUser")
}

// pendingOnly holds the fields that can change only until the job starts.
var pendingOnly = []string{
	"excluded_nodes", "cpus_per_task", "tasks", "tasks_per_node", "minimum_cpus", "tres_per_job", "tres_per_node", "tres_per_task",
	"temporary_disk_per_node", "contiguous", "constraints", "prefer", "current_working_directory", "standard_error",
	"standard_input", "standard_output", "wckey", "dependency", "reboot", "mcs_label", "reservation",
}

func (c *Cluster) refuseJobField(r *request, j *jobRow, d *api.V0044JobDescMsg, f job.Field) int64 {
	admin := c.isAdmin(r)
	switch {
	case !j.isPending() && slices.Contains(pendingOnly, f.Name):
		return 2073
	case f.Met && f.Name != "dependency":
		return 0
	}
	switch f.Name {
	case "memory_per_cpu", "memory_per_node":
		return choose[int64](j.isPending(), 0, 2186)
	case "time_limit":
		if d.TimeLimit.Set && cmp.Or(d.TimeMinimum, j.TimeMinimum).Number > d.TimeLimit.Number {
			return 2124
		}
		longer := d.TimeLimit.Infinite || j.TimeLimit.Set && d.TimeLimit.Number > j.TimeLimit.Number
		return choose[int64](longer && !admin && !j.isPending(), 2002, 0)
	case "time_minimum":
		return choose[int64](j.isPending() && j.TimeLimit.Set && d.TimeMinimum.Number > j.TimeLimit.Number, 2124, 0)
	case "hold":
		return choose[int64](!admin && j.StateReason == "JobHeldAdmin", 2002, 0)
	case "priority":
		if j.Hold && d.Priority.Number > 0 {
			return 2042
		}
		return choose[int64](!admin && d.Priority.Number > j.Priority.Number, 2002, 0)
	case "nice":
		return choose[int64](!admin && *d.Nice < 0, 2002, 0)
	case "dependency":
		return c.checkDependency(d)
	}
	return 0
}
