package fake

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

func init() {
	onNew(func(c *Cluster) {
		for _, user := range []string{"", "root"} {
			c.assocs = append(c.assocs, api.V0044Assoc{
				Id: new(int64(len(c.assocs) + 1)), Cluster: new(clusterName), Account: new("root"), User: &user,
				Partition: new(""), Qos: []string{"normal"},
			})
		}
	})
	on("GET slurmdb/associations", whileAnyQos(func(c *Cluster, _ *request) response { return found("associations", c.assocs) }))
}

func (c *Cluster) dropQosFromAssociations(name string) {
	for i := range c.assocs {
		c.assocs[i].Qos = slices.DeleteFunc(c.assocs[i].Qos, func(q string) bool { return q == name })
	}
}
