package fake

import (
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/field"
)

func init() {
	on("POST slurm/partitions", scheduled(withBody((*Cluster).postPartitions)))
	on("DELETE slurm/partition/{}", scheduled((*Cluster).deletePartition))
}

func partitionRefusal(code int64) response {
	texts := map[int64]string{2066: "Invalid qos specification", 2075: "Partition is in use", 2116: "Invalid TRESBillingWeights specification"}
	return refusal(code, jobErrors[code]+texts[code], "the controller refused to change the partition")
}

func (c *Cluster) postPartitions(r *request, body *struct{ Partitions []json.RawMessage }) response {
	if !c.isAdmin(r) {
		return partitionRefusal(2010)
	}
	for _, desc := range body.Partitions {
		if code := c.writePartition(desc); code != 0 {
			return partitionRefusal(code)
		}
	}
	return ok(nil)
}

// writePartition makes nothing of a faulty new partition, but applies what it can of a faulty update.
func (c *Cluster) writePartition(desc json.RawMessage) int64 {
	var sent partitionWithFlags
	if json.Unmarshal(desc, &sent) != nil || strings.EqualFold(sent.Name, "DEFAULT") {
		return 2000
	}
	if slices.ContainsFunc(commaList(sent.Tres.BillingWeights), c.weighsUnknownTres) {
		return 2116 // before any change
	}
	stored, was := c.jobPartition(sent.Name), newPartition(sent.Name)
	if was.Minimums.Nodes = 1; stored != nil {
		was = *stored
	}
	// Decoding on top finds the texts and numbers that are sent as zero, but would mix two limits.
	p := was.DeepCopy()
	_ = json.Unmarshal(desc, p)
	field.Merge(p, &sent.V0044PartitionInfo)
	settleMemory(&p.Defaults.PartitionMemoryPerCpu, &p.Defaults.PartitionMemoryPerNode, &p.Defaults.MemoryPerCpu, sent.Defaults.PartitionMemoryPerCpu, sent.Defaults.PartitionMemoryPerNode)
	settleMemory(&p.Maximums.PartitionMemoryPerCpu, &p.Maximums.PartitionMemoryPerNode, &p.Maximums.MemoryPerCpu, sent.Maximums.PartitionMemoryPerCpu, sent.Maximums.PartitionMemoryPerNode)
	code := c.revertUnknown(p, &was)
	if code != 0 && stored == nil {
		return code
	}
	if most := p.Maximums.Time; p.Defaults.Time != was.Defaults.Time && most.Set && (p.Defaults.Time.Infinite || p.Defaults.Time.Number > most.Number) {
		p.Defaults.Time = was.Defaults.Time // ignored without a word
	}
	*c.ensurePartition(p.Name) = *p
	c.setPartitionFlags(p.Name, sent.Flags)
	if p.Nodes.Configured != was.Nodes.Configured {
		names, _ := hostlist.Expand(p.Nodes.Configured)
		_ = c.setMembers(p.Name, names) // they all exist
		c.jobPartition(p.Name).NodeSets = choose(strings.EqualFold(p.Nodes.Configured, "ALL"), "ALL", "")
	}
	c.recountPartitions(p.Name)
	c.jobs.runner.retry = true
	return code
}

func (c *Cluster) weighsUnknownTres(weight string) bool {
	name, _, _ := strings.Cut(weight, "=")
	return !slices.ContainsFunc(c.tres, func(t api.V0044Tres) bool { return strings.EqualFold(t.Key(), name) })
}

// settleMemory keeps one number for memory per CPU or per node, as Slurm does. raw has its top bit set for the first.
func settleMemory(perCPU, perNode *api.V0044Uint64NoValStruct, raw *int64, sentPerCPU, sentPerNode api.V0044Uint64NoValStruct) {
	switch {
	case sentPerNode.Set, sentPerNode.Infinite, sentPerCPU.Infinite:
		*perCPU, *perNode, *raw = api.V0044Uint64NoValStruct{}, api.Uint64(sentPerNode.Number), sentPerNode.Number
	case sentPerCPU.Set:
		*perNode, *raw = api.V0044Uint64NoValStruct{}, sentPerCPU.Number|-1<<63
	}
}

// revertUnknown takes back each change that names something the site lacks, and returns the last one's error number.
func (c *Cluster) revertUnknown(p, was *api.V0044PartitionInfo) (code int64) {
	revert := func(text *string, old string, number int64, names []string, unknown func(string) bool) {
		if *text != old && slices.ContainsFunc(names, unknown) {
			*text, code = old, number
		}
	}
	noQos := func(name string) bool { return c.qos.byName(name) == nil }
	revert(&p.Qos.Allowed, was.Qos.Allowed, 2066, commaList(p.Qos.Allowed), noQos)
	revert(&p.Qos.Assigned, was.Qos.Assigned, 2066, commaList(p.Qos.Assigned), noQos)
	revert(&p.Qos.Deny, was.Qos.Deny, 2066, commaList(p.Qos.Deny), noQos)
	nodes, _ := hostlist.Expand(p.Nodes.Configured)
	revert(&p.Nodes.Configured, was.Nodes.Configured, 2018, nodes, func(name string) bool {
		return c.nodes.byName[name] == nil && !strings.EqualFold(p.Nodes.Configured, "ALL")
	})
	return code
}

func (c *Cluster) setPartitionFlags(name string, changes []string) {
	for _, change := range changes {
		flag, cleared := strings.CutSuffix(change, "_CLEAR")
		for other, flags := range c.partitionFlags {
			if other == name || change == "DEFAULT" {
				c.partitionFlags[other] = slices.DeleteFunc(flags, func(f string) bool { return f == flag })
			}
		}
		if !cleared {
			c.partitionFlags[name] = append(c.partitionFlags[name], flag)
		}
	}
}

func (c *Cluster) deletePartition(r *request) response {
	c.reservations.advance()
	named := func(list string) bool { return slices.Contains(commaList(list), r.name) }
	switch {
	case !c.isAdmin(r):
		return partitionRefusal(2010)
	case c.jobPartition(r.name) == nil:
		return partitionRefusal(2000)
	case slices.ContainsFunc(c.activeJobs(), func(j *api.V0044JobInfo) bool { return named(j.Partition) }),
		slices.ContainsFunc(c.reservations.rows, func(row *reservationRow) bool { return named(row.Partition) }):
		return partitionRefusal(2075)
	}
	_ = c.setMembers(r.name, nil) // only a new member can fail
	c.ensurePartition(r.name)     // notes the change
	c.partitions = slices.DeleteFunc(c.partitions, func(p api.V0044PartitionInfo) bool { return p.Name == r.name })
	delete(c.partitionFlags, r.name)
	delete(c.nodes.members, r.name)
	return ok(nil)
}
