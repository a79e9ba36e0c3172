package fake

import (
	"github.com/slurmclient/slurm-client/internal/job"
)

func init() { on("GET slurm/job/{}/requeue", scheduled(withJobKey((*Cluster).requeueJobs))) }

// requeueJobs answers 200 for an array, whatever becomes of each task.
func (c *Cluster) requeueJobs(r *request, k job.Key) response {
	rows, statuses := c.jobs.under(k), []payload{}
	switch {
	case rows == nil, k.Form == job.Component:
		return jobNotFound
	case rows[0].HetJobId.Number > 0 && rows[0].HetJobId.Number != k.ID:
		return jobRefusal(2107)
	}
	for _, j := range rows {
		code := c.refuseRequeue(r, j)
		if j.ArrayJobId.Number == k.ID {
			statuses = append(statuses, payload{"job_id": k.ID, "step_id": j.killName(k.String()), "error_code": code, "error": jobErrors[code], "why": ""})
		} else if code != 0 {
			return jobRefusal(code)
		}
		if code == 0 {
			j.Hold = r.query.Get("Hold") == "true"
			c.jobs.requeue(j)
		}
	}
	return ok(payload{"status": statuses})
}

func (c *Cluster) refuseRequeue(r *request, j *jobRow) int64 {
	switch {
	case j.UserName != r.user && !c.isAdmin(r):
		return 2002
	case !j.BatchFlag:
		return 2039
	case j.isPending():
		return 2024
	case !j.Requeue, c.jobPartition(c.startPartition(j)) == nil:
		return 2037
	}
	return 0
}
