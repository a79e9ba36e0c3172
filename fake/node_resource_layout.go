package fake

import (
	"fmt"
	"math/big"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
)

func init() { on("GET slurm/resources/{}", scheduled(withJobKey((*Cluster).getLayout))) }

// getLayout gives a job the first cores of each of its nodes, whatever else runs there.
func (c *Cluster) getLayout(r *request, k job.Key) response {
	j := c.jobs.rows[k.ID]
	switch {
	case j == nil:
		return jobNotFound
	case j.UserName != r.user && !c.isAdmin(r):
		return jobRefusal(2010)
	case !j.HasState("RUNNING"):
		return jobRefusal(2085)
	}
	names, _ := j.NodeNames()
	cpusOf := map[string]int64{}
	for _, n := range c.allNodes() {
		cpusOf[n.Name] = n.Cpus
	}
	layouts := api.V0044NodeResourceLayoutList{}
	for _, name := range names {
		cores := new(big.Int).Lsh(big.NewInt(1), uint(min((j.Cpus.Number-1)/int64(len(names))+1, cpusOf[name])))
		layouts = append(layouts, api.V0044NodeResourceLayout{
			Node: name, SocketsPerNode: cpusOf[name], CoresPerSocket: 1, MemAlloc: j.memoryPerNode(), Gres: api.V0044NodeGresLayoutList{},
			CoreBitmap: fmt.Sprintf("0x%0*X", (cpusOf[name]+3)/4, cores.Sub(cores, big.NewInt(1))),
		})
	}
	return ok(payload{"nodes": layouts})
}
