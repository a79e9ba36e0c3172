package fake

import api "github.com/slurmclient/slurm-client/api/v0044"

func init() {
	onNew(func(c *Cluster) {
		c.partitions = []api.V0044PartitionInfo{newPartition("main", "n0", "UP"), newPartition("cloud", "c[0001-0008]", "DOWN")}
	})
	on("GET slurm/partitions", func(c *Cluster, _ *request) response { return ok(payload{"partitions": c.partitions}) })
}

func newPartition(name, nodes string, state api.V0044PartitionInfoPartitionState) api.V0044PartitionInfo {
	p := api.V0044PartitionInfo{Name: name}
	p.Nodes.Configured = nodes
	p.Partition.State = append(p.Partition.State, state)
	return p
}
