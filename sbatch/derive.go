package sbatch

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// derive sets what sbatch works out before it submits, and slurmrestd does not.
func (c *component) derive(d *desc) error {
	d.Name = cmp.Or(d.Name, new("sbatch"))
	d.StandardInput = cmp.Or(anchor(d.StandardInput, c.StandardInput, d), new("/dev/null"))
	d.StandardOutput = anchor(d.StandardOutput, c.StandardOutput, d)
	d.StandardError = anchor(d.StandardError, c.StandardError, d)
	if err := c.deriveTasks(d); err != nil {
		return err
	}
	c.deriveHint(d)
	deriveCPUs(d)
	bindPerTask(d)
	if n := max(jobdesc.Value(d.MinimumCpus), jobdesc.Value(d.Tasks)); n > max32 {
		return slurmerr.Invalid("script", "the job needs %d CPUs or tasks, more than Slurm can count", n)
	}
	return nil
}

// anchor makes a file name absolute, if it is the script's.
func anchor(name, scripts *string, d *desc) *string {
	dir := jobdesc.Value(d.CurrentWorkingDirectory)
	if !same(name, scripts) || *name == "" || path.IsAbs(*name) || !path.IsAbs(dir) {
		return name
	}
	return new(strings.TrimSuffix(dir, "/") + "/" + *name)
}

// same reports whether both are set, to the same value.
func same[T comparable](a, b *T) bool { return a != nil && b != nil && *a == *b }

// impliedTasks returns the number of tasks, where sbatch infers one, or 0.
func (c *component) impliedTasks(d *desc) int64 {
	named, _ := jobdesc.Required(d)
	least, most := jobdesc.Nodes(d)
	exact := least == most && (jobdesc.HasNodeCount(d) || named > 0)
	gpusPerTask := jobdesc.Count(d.TresPerTask, jobdesc.GPU) > 0
	perNode := jobdesc.Mul(max(jobdesc.Value(d.SocketsPerNode), 1), max(jobdesc.Value(d.ThreadsPerCore), 1))
	switch {
	case arbitrary(d):
		return named
	case (exact || least == most && c.has("extra-node-info")) && d.TasksPerNode == nil && cmp.Or(d.SocketsPerNode, d.ThreadsPerCore) != nil:
		return jobdesc.Mul(least, perNode)
	case exact && jobdesc.HasNodeCount(d) && d.TasksPerNode != nil && (gpusPerTask || d.CpusPerTask != nil):
		return jobdesc.Mul(least, *d.TasksPerNode)
	case gpusPerTask && (exact || d.TresPerJob != nil),
		d.NtasksPerTres != nil && least == most && cmp.Or(d.TresPerJob, d.TresPerNode) != nil:
		return jobdesc.Tasks(d, least)
	}
	return 0
}

func (c *component) deriveTasks(d *desc) error {
	if d.Tasks == nil {
		n := c.impliedTasks(d)
		if n == 0 {
			return nil
		}
		d.Tasks = &n
	}
	// slurmctld would take the count of tasks, and silently give fewer GPUs or more.
	perTask, total := jobdesc.Count(d.TresPerTask, jobdesc.GPU), jobdesc.Count(d.TresPerJob, jobdesc.GPU)
	if c.has("gpus") && perTask > 0 && total > 0 && jobdesc.Mul(*d.Tasks, perTask) != total {
		return c.given["gpus"].errorf("%d GPUs are not %d for each of %d tasks", total, perTask, *d.Tasks)
	}
	d.Flags = add(d.Flags, api.V0044JobDescMsgFlagsEXACTTASKCOUNTREQUESTED)
	switch _, named := jobdesc.Required(d); {
	case jobdesc.HasNodeCount(d):
	case *d.Tasks < named:
		d.MinimumNodes, d.MaximumNodes = new(*d.Tasks), new(*d.Tasks)
	case d.TasksPerNode != nil && named == 0 && (c.has("ntasks") || d.TresPerJob == nil):
		least, _ := jobdesc.Nodes(d)
		d.MinimumNodes = &least
	}
	return nil
}

func deriveCPUs(d *desc) {
	perTask := jobdesc.CPUsPerTask(d)
	if perTask > 0 {
		d.CpusPerTask = cmp.Or(d.CpusPerTask, &perTask)
		d.Flags = add(d.Flags, api.V0044JobDescMsgFlagsEXACTCPUCOUNTREQUESTED)
		if jobdesc.Count(d.TresPerTask, "cpu") == 0 {
			d.TresPerTask = jobdesc.Join(fmt.Sprintf("cpu=%d", perTask), jobdesc.Value(d.TresPerTask))
		}
	}
	least, most := jobdesc.Nodes(d)
	cpus := jobdesc.Mul(jobdesc.Tasks(d, least), max(perTask, 1))
	switch {
	case jobdesc.Value(d.Overcommit):
		cpus = least
	case d.MinimumNodes != nil && *d.MinimumNodes == 0:
		return
	case d.Tasks == nil && least != most:
		cpus = max(perTask, 1)
	}
	d.MinimumCpus = cmp.Or(d.MinimumCpus, &cpus)
}
