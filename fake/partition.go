package fake

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onAdd((*Cluster).addPartition)
	on("GET slurm/partitions", func(c *Cluster, r *request) response { return c.showPartitions(r, c.partitions) })
	on("GET slurm/partition/{}", (*Cluster).getPartition)
}

// defaultPartition returns the partition of a job that names none, or "".
func (c *Cluster) defaultPartition() string {
	for name, flags := range c.partitionFlags {
		if slices.Contains(flags, "DEFAULT") {
			return name
		}
	}
	return ""
}

// partitionWithFlags is a partition in v0.0.45.
type partitionWithFlags struct {
	api.V0044PartitionInfo
	Flags []string `json:"flags,omitzero"`
}

func (c *Cluster) seedPartitions() {
	main, cloud := newPartition("main"), newPartition("cloud")
	main.Nodes.Configured, main.Nodes.Total, main.Cpus.Total = "n0", 1, 16
	cloud.Nodes.Configured, cloud.Nodes.Total, cloud.Cpus.Total = "c[0001-0008]", 8, 512
	cloud.Partition.State[0], cloud.SuspendTime = "DOWN", api.Uint32(3600)
	c.partitionFlags = map[string][]string{"main": {"DEFAULT"}}
	c.partitions, c.nodes.partitionsChanged = []api.V0044PartitionInfo{main, cloud}, time.Now().Unix()
}

// newPartition returns a partition with Slurm's defaults and no nodes.
func newPartition(name string) api.V0044PartitionInfo {
	p := api.V0044PartitionInfo{Name: name, SelectType: []api.V0044PartitionInfoSelectType{}}
	p.Partition.State = []api.V0044PartitionInfoPartitionState{"UP"}
	p.Priority.JobFactor, p.Priority.Tier = 1, 1
	p.Defaults.PartitionMemoryPerNode = api.Uint64(0)
	p.Maximums = api.V0044PartitionInfo_Maximums{
		CpusPerNode: api.Unlimited(), CpusPerSocket: api.Unlimited(), Nodes: api.Unlimited(), Time: api.Unlimited(),
		PartitionMemoryPerNode: api.Uint64(0), Shares: 1,
		Oversubscribe: api.V0044PartitionInfo_Maximums_Oversubscribe{Jobs: 1, Flags: []api.V0044PartitionInfoMaximumsOversubscribeFlags{}},
	}
	return p
}

// ensurePartition returns the named partition, which it makes if need be.
func (c *Cluster) ensurePartition(name string) *api.V0044PartitionInfo {
	i := slices.IndexFunc(c.partitions, func(p api.V0044PartitionInfo) bool { return p.Name == name })
	if i < 0 {
		i, c.partitions = len(c.partitions), append(c.partitions, newPartition(name))
	}
	c.nodes.partitionsChanged = time.Now().Unix()
	return &c.partitions[i]
}

// addPartition makes the nodes that a partition names. If it names none, it keeps those that it has.
func (c *Cluster) addPartition(obj *types.V0044Partition) error {
	names, err := hostlist.Expand(obj.Nodes.Configured)
	if obj.Name == "" || err != nil {
		return cmp.Or(err, errors.New("it has no name"))
	}
	if len(names) > 0 {
		if err := c.setMembers(obj.Name, names); err != nil {
			return err
		}
	}
	p := c.ensurePartition(obj.Name)
	*p = newPartition(obj.Name)
	field.Merge(p, &obj.V0044PartitionInfo)
	c.recountPartitions(obj.Name)
	return nil
}

func (c *Cluster) setMembers(partition string, names []string) error {
	everyNode, member := len(names) == 1 && strings.EqualFold(names[0], "ALL"), map[string]bool{}
	for _, name := range names {
		if member[name] = true; !everyNode && c.nodes.byName[name] == nil {
			if err := c.addNode(&types.V0044Node{V0044Node: api.V0044Node{Name: name}}); err != nil {
				return err
			}
		}
	}
	for _, n := range c.nodes.rows {
		n.Partitions = slices.DeleteFunc(slices.Clone(n.Partitions), func(p string) bool { return p == partition })
		if everyNode || member[n.Name] {
			n.Partitions = append(n.Partitions, partition)
		}
		c.nodes.touch(n)
	}
	return nil
}

// movePartitions brings the partitions in step with a node that was just stored in the place of was.
func (c *Cluster) movePartitions(n, was *api.V0044Node) {
	for _, name := range was.Partitions {
		if !slices.Contains(n.Partitions, name) {
			c.recountPartitions(name)
		}
	}
	for _, name := range n.Partitions {
		p := c.ensurePartition(name)
		if slices.Contains(was.Partitions, name) {
			p.Cpus.Total += n.Cpus - was.Cpus
			continue
		}
		// Appending keeps a site of many nodes quick to build. The next reply compresses the list.
		list := c.nodes.members[name]
		if list == nil {
			list = new(strings.Builder)
			list.WriteString(p.Nodes.Configured)
			c.nodes.members[name] = list
		}
		list.WriteString("," + n.Name)
		p.Nodes.Configured, p.Nodes.Total, p.Cpus.Total = strings.TrimPrefix(list.String(), ","), p.Nodes.Total+1, p.Cpus.Total+n.Cpus
	}
}

// recountPartitions works out the node list and the totals of partitions from the nodes.
func (c *Cluster) recountPartitions(names ...string) {
	for i := range c.partitions {
		p := &c.partitions[i]
		if !slices.Contains(names, p.Name) {
			continue
		}
		var members []string
		var cpus, memory, gpus int64
		for _, n := range c.nodes.rows {
			if slices.Contains(n.Partitions, p.Name) {
				members, cpus, memory, gpus = append(members, n.Name), cpus+n.Cpus, memory+n.RealMemory, gpus+gpuCount(n.Gres)
			}
		}
		slices.SortFunc(members, byHostOrder)
		p.Nodes.Configured, _ = hostlist.Compress(members) // each name was checked
		p.Nodes.Total, p.Cpus.Total = int64(len(members)), cpus
		p.Tres.Configured = configuredTres(cpus, memory, p.Nodes.Total, gpus)
		delete(c.nodes.members, p.Name)
	}
}

// byHostOrder puts n9 before n10.
func byHostOrder(a, b string) int {
	prefix := func(s string) string { return strings.TrimRight(s, "0123456789") }
	return cmp.Or(strings.Compare(prefix(a), prefix(b)), len(a)-len(b), strings.Compare(a, b))
}

func (c *Cluster) showPartitions(r *request, shown []api.V0044PartitionInfo) response {
	if unchangedSince(r, c.nodes.partitionsChanged) {
		return notModified
	}
	rows := make([]partitionWithFlags, len(shown))
	for i := range shown {
		c.recountPartitions(shown[i].Name)
		if rows[i].V0044PartitionInfo = shown[i]; r.version == apiversion.V45 {
			rows[i].Flags = orEmpty(c.partitionFlags[shown[i].Name])
		}
	}
	return ok(payload{"partitions": rows, "last_update": api.Time(time.Now())})
}

func (c *Cluster) getPartition(r *request) response {
	i := slices.IndexFunc(c.partitions, func(p api.V0044PartitionInfo) bool { return strings.EqualFold(p.Name, r.name) })
	if i < 0 {
		return ok(nil).warn("Unable to find partition " + r.name)
	}
	return c.showPartitions(r, c.partitions[i:i+1])
}
