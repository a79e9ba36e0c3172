package client

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// checkJobDesc refuses what Slurm misreads in any description of a job.
func checkJobDesc(d *api.V0044JobDescMsg) error {
	for _, n := range field.All[*int64](d) {
		if least, most := jobNumberRange(n.Path); *n.Value != nil && (**n.Value < least || **n.Value > most) {
			return slurmerr.Invalid(n.Path, "%d is outside %d to %d", **n.Value, least, most)
		}
	}
	set := field.Set(d)
	for _, rivals := range rivalJobFields {
		if slices.Contains(set, rivals[0]) && slices.Contains(set, rivals[1]) {
			return slurmerr.Invalid(rivals[0], "cannot be set together with %s; Slurm would drop one of them", rivals[1])
		}
	}
	if dir := d.CurrentWorkingDirectory; dir != nil && !path.IsAbs(*dir) {
		return slurmerr.Invalid("current_working_directory", "%.80q is not an absolute path", *dir)
	}
	if d.KillWarningSignal != nil {
		if _, err := job.ParseSignal(*d.KillWarningSignal); err != nil {
			return slurmerr.Invalid("kill_warning_signal", "%v", err)
		}
	}
	return cmp.Or(checkEnvironment("environment", d.Environment), checkEnvironment("spank_environment", d.SpankEnvironment))
}

// rivalJobFields are pairs that Slurm stores in one place.
var rivalJobFields = [][2]string{
	{"hold", "priority"}, {"memory_per_cpu", "memory_per_node"}, {"core_specification", "thread_specification"},
	{"nodes", "minimum_nodes"}, {"nodes", "maximum_nodes"},
}

// jobNumberRange returns what Slurm can store in a field. The spec calls them all
// int32, and Slurm keeps the low bits of what does not fit: 65538 CPUs become 2.
func jobNumberRange(name string) (least, most int64) {
	// The two largest values of each size mean "unset" and "unlimited".
	const most16, most32 = math.MaxUint16 - 2, math.MaxUint32 - 2
	switch name {
	case "cpus_per_task", "tasks_per_node", "ntasks_per_tres": // 0 makes a job of no CPUs
		return 1, most16
	case "tasks", "minimum_cpus":
		return 1, most32
	case "allocation_node_port", "reserve_ports", "x11_target_port",
		"tasks_per_core": // unlimited is what --hint=multithread stands for
		return 0, math.MaxUint16
	case "minimum_boards_per_node", "minimum_sockets_per_board", "minimum_cpus_per_node", "sockets_per_node",
		"threads_per_core", "tasks_per_socket", "tasks_per_board":
		return 0, most16
	case "core_specification", "thread_specification": // the top bit tells the two apart
		return 0, math.MaxInt16 - 2
	case "oom_kill_step":
		return 0, 1
	case "nice":
		return 2 - math.MaxInt32, math.MaxInt32 - 2
	}
	return 0, most32
}

func checkEnvironment(name string, entries []string) error {
	for i, entry := range entries {
		if strings.IndexByte(entry, '=') < 1 {
			// Not quoted, since it may be a secret.
			return slurmerr.Invalid(name, "entry %d is not of the form NAME=value", i)
		}
	}
	return nil
}

// refuseJobFields names the first field of d that is one of names, or lies below one.
func refuseJobFields(d *api.V0044JobDescMsg, why string, names ...string) error {
	for _, set := range field.Set(d) {
		if top, _, _ := strings.Cut(set, "."); slices.Contains(names, top) {
			return slurmerr.Invalid(set, "%s", why)
		}
	}
	return nil
}
