package jobdesc

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
)

var nodeRange = regexp.MustCompile(`^([0-9]{1,9})([kKmM]?)(?:-([0-9]{1,9})([kKmM]?)(?::([1-9][0-9]{0,8}))?)?$`)

// ParseNodes returns the ends of a node count such as "2", "2-4", "1,2,4" or "1-9:2".
func ParseNodes(s string) (least, most int64, ok bool) {
	least = math.MaxInt64
	for part := range strings.SplitSeq(s, ",") {
		m := nodeRange.FindStringSubmatch(part)
		if m == nil {
			return 0, 0, false
		}
		from, to := scaled(m[1], m[2]), scaled(m[3], m[4])
		if m[3] == "" {
			to = from
		}
		if to < from || to > math.MaxInt32 {
			return 0, 0, false
		}
		least, most = min(least, from), max(most, to-(to-from)%max(scaled(m[5], ""), 1))
	}
	return least, most, true
}

func scaled(digits, suffix string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n << (10 * slices.Index([]string{"", "k", "m"}, strings.ToLower(suffix)))
}

// HasNodeCount reports whether d gives a number of nodes.
func HasNodeCount(d *api.V0044JobDescMsg) bool {
	return d.Nodes != nil || d.MinimumNodes != nil || d.MaximumNodes != nil
}

// Nodes returns the fewest and the most nodes that d asks for. Without a count,
// they follow from the nodes it names and from its tasks, and are the same.
func Nodes(d *api.V0044JobDescMsg) (least, most int64) {
	least, most, ok := ParseNodes(Value(d.Nodes))
	if !ok {
		least, most = Value(d.MinimumNodes), Value(d.MaximumNodes)
	}
	if !HasNodeCount(d) {
		_, least = Required(d)
		if perNode := Value(d.TasksPerNode); perNode > 0 {
			least = max(least, DivUp(Value(d.Tasks), perNode))
		}
		if tasks := Value(d.Tasks); tasks > 0 {
			least = min(least, tasks)
		}
	}
	least = max(least, 1)
	return least, max(least, most)
}

// Required counts the nodes that d names, with and without repeats.
func Required(d *api.V0044JobDescMsg) (all, distinct int64) {
	names, _ := hostlist.Expand(strings.Join(d.RequiredNodes, ","))
	slices.Sort(names)
	return int64(len(names)), int64(len(slices.Compact(names)))
}

// Tasks returns how many tasks d has on that many nodes.
func Tasks(d *api.V0044JobDescMsg, nodes int64) int64 {
	perTask, gpus := Count(d.TresPerTask, GPU), ownGPUs(d, nodes)
	switch {
	case Value(d.NtasksPerTres) > 0 && gpus > 0: // Slurm raises a smaller count of tasks to this
		return max(Mul(gpus, *d.NtasksPerTres), Value(d.Tasks))
	case Value(d.Tasks) > 0:
		return *d.Tasks
	case perTask > 0 && Count(d.TresPerJob, GPU) > 0:
		return DivUp(Count(d.TresPerJob, GPU), perTask)
	case Value(d.TasksPerNode) > 0:
		return Mul(nodes, *d.TasksPerNode)
	case perTask > 0 && gpus > 0:
		return DivUp(gpus, perTask)
	}
	return nodes
}

// GPUs returns how many GPUs d has on that many nodes.
func GPUs(d *api.V0044JobDescMsg, nodes int64) int64 {
	tasks := Tasks(d, nodes)
	gpus := max(ownGPUs(d, nodes), Mul(tasks, Count(d.TresPerTask, GPU)))
	if perGPU := Value(d.NtasksPerTres); perGPU > 0 {
		gpus = max(gpus, DivUp(tasks, perGPU))
	}
	return gpus
}

// ownGPUs counts the GPUs that do not follow from the number of tasks.
func ownGPUs(d *api.V0044JobDescMsg, nodes int64) int64 {
	perSocket := Mul(max(Value(d.SocketsPerNode), 1), Count(d.TresPerSocket, GPU))
	return max(Count(d.TresPerJob, GPU), Mul(nodes, max(Count(d.TresPerNode, GPU), perSocket)))
}

// CPUsPerTask returns the CPUs of one task, or 0 if d does not say.
func CPUsPerTask(d *api.V0044JobDescMsg) int64 {
	return max(Value(d.CpusPerTask), Count(d.TresPerTask, "cpu"))
}

// HasMemory reports whether d asks for memory, in any of the three ways that exclude each other.
func HasMemory(d *api.V0044JobDescMsg) bool {
	var unset api.V0044Uint64NoValStruct
	return d.MemoryPerNode != unset || d.MemoryPerCpu != unset || d.MemoryPerTres != nil
}
