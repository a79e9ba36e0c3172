package fake

import (
	"fmt"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

type nodeTable struct{ rows []*api.V0044Node }

func init() {
	onNew(func(c *Cluster) {
		c.nodes.rows = []*api.V0044Node{{Name: "n0", Cpus: 16, RealMemory: 16000, Partitions: []string{"main"}, State: []api.V0044NodeState{"IDLE"}}}
		for i := range 8 {
			c.nodes.rows = append(c.nodes.rows, &api.V0044Node{
				Name: fmt.Sprintf("c%04d", i+1), Cpus: 64, RealMemory: 512000, Gres: "gpu:8", Features: []string{"h100", "ib"},
				Partitions: []string{"cloud"}, State: []api.V0044NodeState{"IDLE", "CLOUD", "POWERED_DOWN"},
			})
		}
	})
}

// allNodes returns the nodes in Slurm's order. Callers must not change them.
func (c *Cluster) allNodes() []*api.V0044Node { return c.nodes.rows }

// licenseTotals returns how many of each licence the site has.
func (c *Cluster) licenseTotals() map[string]int64 { return map[string]int64{"matlab": 10} }

// defaultPartition returns the partition of a job that names none.
func (c *Cluster) defaultPartition() string { return "main" }
