package fake

import api "github.com/slurmclient/slurm-client/api/v0044"

type jobTable struct{}

// activeJobs returns the jobs that are pending, running or suspended. Callers must not change them.
func (c *Cluster) activeJobs() []*api.V0044JobInfo { return nil }

// evictJobs requeues or fails the jobs that run on a node that went down.
func (c *Cluster) evictJobs(node string) {}
