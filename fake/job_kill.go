package fake

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
)

func init() {
	on("DELETE slurm/job/{}", scheduled(withJobKey(func(c *Cluster, r *request, k job.Key) response {
		return c.killJobs(r, []string{k.String()}, r.query.Get("signal"), slices.Contains(r.query["flags"], "VERBOSE"))
	})))
	on("DELETE slurm/jobs", scheduled(withBody(func(c *Cluster, r *request, m *api.V0044KillJobsMsg) response {
		filter := *m
		filter.Jobs, filter.Signal, filter.Flags = nil, nil, nil
		switch {
		case len(field.Set(&filter)) > 0:
			return plain(http.StatusNotImplemented, "the fake cancels jobs only by id")
		case len(m.Jobs) == 0:
			return jobRefusal(2173)
		}
		return c.killJobs(r, m.Jobs, deref(m.Signal), slices.Contains(m.Flags, "VERBOSE"))
	})))
}

// killJobs answers 200 whatever becomes of each job. A signal other than KILL
// changes nothing, as if the script had caught it.
func (c *Cluster) killJobs(r *request, targets []string, signalName string, verbose bool) response {
	signal, err := job.ParseSignal(signalName)
	cancels := err != nil || signal == job.Kill
	statuses := api.V0044KillJobsRespMsg{}
	report := func(name string, id, code int64) {
		if code != 0 || verbose {
			statuses = append(statuses, api.V0044KillJobsRespJob{
				StepId: name, JobId: choose(id > 0, api.Uint32(id), api.V0044Uint32NoValStruct{}),
				Error: api.V0044KillJobsRespJob_Error{Code: code, String: jobErrors[code], Message: jobErrors[code]},
			})
		}
	}
	for _, target := range targets {
		rows, tasks, missing := c.jobs.killTargets(target)
		if missing {
			report(target, 0, 2017)
		}
		for _, j := range rows {
			code := c.refuseKill(r, j, cancels)
			report(j.killName(target), j.JobId, code)
			if code == 0 && cancels {
				c.jobs.cancel(j, tasks)
			}
		}
	}
	return ok(payload{"status": statuses})
}

// killTargets reads a key, or tasks such as 37_[3-5]. tasks is nil unless only those are meant.
func (t *jobTable) killTargets(target string) (rows []*jobRow, tasks []int64, missing bool) {
	id, spec, isTask := strings.Cut(target, "_")
	k, _ := job.ParseKey(id)
	if !isTask {
		if rows = t.under(k); len(rows) == 1 && rows[0].HetJobId.Number == rows[0].JobId {
			rows = t.under(job.Key{ID: k.ID}) // even as 43+0, the leader takes the rest along
		}
		return rows, nil, rows == nil
	}
	tasks, _, _ = parseArray(spec)
	seen := map[*jobRow]bool{}
	for _, task := range tasks {
		found := t.under(job.Key{ID: k.ID, Form: job.Task, Index: task})
		if missing = missing || found == nil; found != nil && !seen[found[0]] {
			rows, seen[found[0]] = append(rows, found[0]), true
		}
	}
	return rows, tasks, missing || tasks == nil
}

func (j *jobRow) killName(target string) string {
	if j.pending != nil || strings.HasSuffix(j.suffix(), "*") || j.HetJobId.Number == j.JobId {
		return target
	}
	return job.Text(cmp.Or(j.ArrayJobId.Number, j.HetJobId.Number, j.JobId)) + j.suffix()
}

func (c *Cluster) refuseKill(r *request, j *jobRow, cancels bool) int64 {
	switch {
	case !j.isActive():
		return 2021
	case j.UserName != r.user && !c.isAdmin(r):
		return 2002
	case j.isPending() && !cancels:
		return 2020
	}
	return 0
}

// cancel ends a job or, of an array's shared record, the given tasks. Those leave no trace.
func (t *jobTable) cancel(j *jobRow, tasks []int64) {
	if j.pending != nil && tasks != nil {
		j.pending = slices.DeleteFunc(j.pending, func(task int64) bool {
			_, named := slices.BinarySearch(tasks, task)
			return named
		})
		if len(j.pending) > 0 {
			t.store(j)
			return
		}
		j.pending = nil
	}
	t.end(j, "CANCELLED", j.exitOnKill(), time.Now())
}
