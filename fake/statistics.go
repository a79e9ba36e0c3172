package fake

import (
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onNew(func(c *Cluster) {
		c.nodes.statistics = api.V0044StatsMsg{ServerThreadCount: 1, ReqTimeStart: api.Time(time.Now())}
	})
	onAdd(func(c *Cluster, obj *types.V0044Statistics) error {
		c.nodes.statistics = obj.V0044StatsMsg
		return nil
	})
	on("GET slurm/diag", (*Cluster).getStatistics)
	on("GET slurmdb/diag", func(c *Cluster, r *request) response {
		if !c.isAdmin(r) {
			return accessDenied.with(payload{"statistics": struct{}{}})
		}
		return ok(payload{"statistics": api.V0044StatsRec{TimeStart: c.nodes.statistics.ReqTimeStart.Number}})
	})
}

// getStatistics adds the queue to the counters that were seeded. The fake has no scheduler to measure.
func (c *Cluster) getStatistics(*request) response {
	stats := c.nodes.statistics
	stats.ReqTime, stats.JobStatesTs = api.Time(time.Now()), api.Time(time.Now())
	for _, job := range c.activeJobs() {
		if slices.Contains(job.JobState, "PENDING") {
			stats.JobsPending++
		} else if slices.Contains(job.JobState, "RUNNING") {
			stats.JobsRunning++
		}
	}
	return ok(payload{"statistics": &stats})
}
