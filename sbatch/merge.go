package sbatch

import (
	"cmp"
	"path"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

// conflicts are the pairs of options that sbatch refuses.
var conflicts = [][2]string{
	{"mem", "mem-per-cpu"}, {"mem", "mem-per-gpu"}, {"mem-per-cpu", "mem-per-gpu"},
	{"exclusive", "oversubscribe"}, {"core-spec", "thread-spec"}, {"cpus-per-task", "cpus-per-gpu"},
	{"ntasks-per-gpu", "ntasks-per-node"}, {"ntasks-per-gpu", "gpus-per-task"},
	{"ntasks-per-gpu", "gpus-per-socket"}, {"ntasks-per-gpu", "tres-per-task"},
}

func (c *component) conflict(a, b string) error {
	first, second := c.given[a], c.given[b]
	if first.line > second.line {
		first, second = second, first
	}
	return second.errorf("cannot be used with --%s of line %d", first.name, first.line)
}

// combine reads the options that depend on each other, once the last of each is known.
func (c *component) combine() error {
	for _, pair := range conflicts {
		if c.has(pair[0]) && c.has(pair[1]) {
			return c.conflict(pair[0], pair[1])
		}
	}
	if begin, ok := c.BeginTime.Value(); ok && c.Deadline != nil && *c.Deadline < begin {
		return c.given["deadline"].errorf("is before --begin of line %d", c.given["begin"].line)
	}
	if arbitrary(&c.desc) && c.has("nodes") {
		return c.conflict("distribution", "nodes")
	}
	if c.has("resources") {
		c.Licenses = jobdesc.Join(jobdesc.Value(c.Licenses), c.value("resources"))
	}
	if c.has("hold") {
		c.Priority = api.V0044Uint32NoValStruct{} // slurmrestd would let it undo the hold
	}
	return cmp.Or(checkHosts(c.given["nodelist"]), checkHosts(c.given["exclude"]),
		c.combineHint(), c.combineGres(), c.combineTresPerTask())
}

// mergeInto fills the unset fields of d.
func (c *component) mergeInto(d *desc) error {
	if c.has("clusters") && d.Clusters == nil {
		return c.given["clusters"].errorf("slurmrestd submits to its own cluster or federation, whatever this names; " +
			"remove the line, or set clusters in the request to confirm")
	}
	s := c.DeepCopy()
	c.yield(s, d)
	if dir := s.CurrentWorkingDirectory; dir != nil && d.CurrentWorkingDirectory == nil && !path.IsAbs(*dir) {
		return c.given["chdir"].errorf("want an absolute path, as there is no directory of submission")
	}
	// No more nodes than tasks.
	if tasks := jobdesc.Value(cmp.Or(d.Tasks, s.Tasks)); tasks > 0 && jobdesc.HasNodeCount(s) {
		if least, most := jobdesc.Nodes(s); tasks < most {
			s.Nodes, s.MinimumNodes, s.MaximumNodes = nil, new(min(tasks, least)), &tasks
		}
	}
	// These two lists hold separate settings, so the request wins entry by entry.
	for _, f := range s.Flags {
		if !slices.Contains(d.Flags, opposites[f]) {
			d.Flags = add(d.Flags, f)
		}
	}
	d.Environment = jobdesc.AddVariables(d.Environment, s.Environment)
	field.Merge(s, d)
	*d = *s
	return nil
}

// yield clears the fields of s that d does not set, but excludes through others.
func (c *component) yield(s, d *desc) {
	if jobdesc.HasMemory(d) {
		s.MemoryPerNode, s.MemoryPerCpu, s.MemoryPerTres = d.MemoryPerNode, d.MemoryPerCpu, nil
	}
	if jobdesc.HasNodeCount(d) {
		s.Nodes, s.MinimumNodes, s.MaximumNodes = nil, nil, nil
	}
	if jobdesc.CPUsPerTask(d) != 0 || d.CpusPerTres != nil {
		s.CpusPerTask, s.CpusPerTres = nil, nil
	}
	if d.CoreSpecification != nil || d.ThreadSpecification != nil {
		s.CoreSpecification, s.ThreadSpecification = nil, nil
	}
	if c.hinted() && d.TasksPerCore != nil {
		s.ThreadsPerCore = nil
	}
	if d.NtasksPerTres != nil {
		s.TasksPerNode, s.TresPerTask, s.TresPerSocket = nil, nil, nil
	}
	if d.TasksPerNode != nil || d.TresPerTask != nil || d.TresPerSocket != nil {
		s.NtasksPerTres = nil
	}
	if d.MemoryBindingType != nil || d.MemoryBinding != nil {
		s.MemoryBindingType, s.MemoryBinding = nil, nil
	}
	if jobdesc.Value(d.Hold) || d.Priority != (api.V0044Uint32NoValStruct{}) {
		s.Hold, s.Priority = nil, d.Priority
	}
	if d.Requeue != nil && !*d.Requeue {
		s.Flags = slices.DeleteFunc(s.Flags, func(f jobFlag) bool { return f == api.V0044JobDescMsgFlagsEXPEDITEDREQUEUE })
	}
	// Where a service names the user, that user's script must not choose the group.
	if d.UserId != nil {
		s.GroupId = nil
	}
}
