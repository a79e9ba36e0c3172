package fake

import (
	"net/http"
	"strconv"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
)

func init() {
	on("GET slurm/jobs", scheduled((*Cluster).listJobs))
	on("GET slurm/job/{}", scheduled(withJobKey((*Cluster).getJob)))
	on("GET slurm/jobs/state", scheduled((*Cluster).listJobStates))
}

var jobNotFound = failure(http.StatusNotFound, 2017, "Invalid job id specified", "Unable to find the job")

// withJobKey reads the path's parameter for a handler.
func withJobKey(h func(*Cluster, *request, job.Key) response) handler {
	return func(c *Cluster, r *request) response {
		k, err := job.ParseKey(r.name)
		if err != nil {
			return refusal(9000, "Query empty or incorrect type", "Rejecting request. Failure parsing parameters")
		}
		return h(c, r, k)
	}
}

func jobsPayload(rows []*jobRow, lastUpdate int64) payload {
	infos := make([]*api.V0044JobInfo, len(rows))
	for i, j := range rows {
		infos[i] = &j.V0044JobInfo
	}
	return payload{"jobs": infos, "last_update": api.Uint64(lastUpdate), "last_backfill": api.Uint64(0)}
}

func (c *Cluster) listJobs(r *request) response {
	if since, _ := strconv.ParseInt(r.query.Get("update_time"), 10, 64); since > c.jobs.changed {
		return ok(jobsPayload(nil, 0)).warn("No job changes since update_time")
	}
	return ok(jobsPayload(c.jobs.all(), time.Now().Unix()))
}

func (c *Cluster) getJob(_ *request, k job.Key) response {
	if k.Form == job.Component {
		k.ID += k.Index
	}
	rows := c.jobs.under(job.Key{ID: k.ID})
	if rows == nil {
		return jobNotFound.with(jobsPayload(nil, 0))
	}
	return ok(jobsPayload(rows, time.Now().Unix()))
}

func (c *Cluster) listJobStates(r *request) response {
	var rows []*jobRow
	for _, id := range r.query["job_id"] {
		if k, err := job.ParseKey(id); err == nil {
			rows = append(rows, c.jobs.under(k)...)
		}
	}
	if !r.query.Has("job_id") {
		rows = c.jobs.all()
	}
	states := []api.V0044JobStateEntry{}
	for _, j := range rows {
		for _, task := range j.pending {
			states = append(states, api.V0044JobStateEntry{JobId: job.Key{ID: j.JobId, Form: job.Task, Index: task}.String(), State: j.JobState})
		}
		if len(j.pending) == 0 {
			states = append(states, api.V0044JobStateEntry{JobId: job.Text(j.JobId) + j.suffix(), State: j.JobState})
		}
	}
	return ok(payload{"jobs": states})
}

// suffix returns what follows an id in the name of a task or a component.
func (j *jobRow) suffix() string {
	switch {
	case j.ArrayTaskId.Set:
		return "_" + job.Text(j.ArrayTaskId.Number)
	case j.ArrayJobId.Number > 0:
		return "_*"
	case j.HetJobId.Number > 0:
		return "+" + job.Text(j.HetJobOffset.Number)
	}
	return ""
}
