package job

import (
	"path"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// Field pairs one field of a request with the field of a job that shows it.
type Field struct {
	// Name is the request's name for it.
	Name string
	// Met reports whether the job shows what the request asks for.
	Met bool
	// Store makes it so.
	Store func()
}

// Unmet returns the fields that d sets and that j does not reflect.
func Unmet(d *api.V0044JobDescMsg, j *api.V0044JobInfo) (names []string) {
	for _, f := range Fields(d, j) {
		if !f.Met {
			names = append(names, f.Name)
		}
	}
	return names
}

// Fields returns the fields that d sets and that a job shows, in the order in
// which the controller applies an update. It stops at the first that it refuses.
func Fields(d *api.V0044JobDescMsg, j *api.V0044JobInfo) []Field {
	return slices.DeleteFunc([]Field{
		exact("admin_comment", d.AdminComment, &j.AdminComment),
		exact("comment", d.Comment, &j.Comment),
		exact("extra", d.Extra, &j.Extra),
		pair("account", d.Account, &j.Account, orDefault(strings.EqualFold)),
		pair("partition", d.Partition, &j.Partition, orDefault(choices(j))),
		pair("qos", d.Qos, &j.Qos, orDefault(choices(j))),
		exact("reservation", d.Reservation, &j.ResvName),
		pair("excluded_nodes", joined(d.ExcludedNodes), &j.ExcludedNodes, reworded),
		pair("required_nodes", joined(d.RequiredNodes), &j.RequiredNodes, reworded),
		exact("cpus_per_task", count(d.CpusPerTask, api.Uint16), &j.CpusPerTask),
		exact("tasks", count(d.Tasks, api.Uint32), &j.Tasks),
		exact("tasks_per_node", count(d.TasksPerNode, api.Uint16), &j.TasksPerNode),
		pair("minimum_cpus", count(d.MinimumCpus, api.Uint32), &j.Cpus, atLeast),
		pair("minimum_nodes", count(d.MinimumNodes, api.Uint32), &j.NodeCount, atLeast),
		pair("tres_per_job", d.TresPerJob, &j.TresPerJob, reworded),
		pair("tres_per_node", d.TresPerNode, &j.TresPerNode, reworded),
		pair("tres_per_task", d.TresPerTask, &j.TresPerTask, reworded),
		exact("time_limit", ifSet(d.TimeLimit), &j.TimeLimit),
		exact("time_minimum", ifSet(d.TimeMinimum), &j.TimeMinimum),
		exact("deadline", count(d.Deadline, api.Uint64), &j.Deadline),
		exact("requeue", d.Requeue, &j.Requeue),
		exact("hold", d.Hold, &j.Hold),
		pair("priority", ifSet(d.Priority), &j.Priority, func(want, have api.V0044Uint32NoValStruct) bool {
			return want == have || want.Infinite && have.Number > 0 // unlimited asks for the computed one
		}),
		exact("nice", d.Nice, &j.Nice),
		exact("memory_per_cpu", ifSet(d.MemoryPerCpu), &j.MemoryPerCpu),
		exact("memory_per_node", ifSet(d.MemoryPerNode), &j.MemoryPerNode),
		exact("temporary_disk_per_node", count(d.TemporaryDiskPerNode, api.Uint32), &j.MinimumTmpDiskPerNode),
		exact("contiguous", d.Contiguous, &j.Contiguous),
		pair("constraints", d.Constraints, &j.Features, reworded),
		pair("prefer", d.Prefer, &j.Prefer, reworded),
		exact("name", d.Name, &j.Name),
		exact("current_working_directory", d.CurrentWorkingDirectory, &j.CurrentWorkingDirectory),
		pair("standard_error", d.StandardError, &j.StandardError, sameFile(j)),
		pair("standard_input", d.StandardInput, &j.StandardInput, sameFile(j)),
		pair("standard_output", d.StandardOutput, &j.StandardOutput, sameFile(j)),
		pair("wckey", d.Wckey, &j.Wckey, orDefault(strings.EqualFold)),
		// Slurm drops a dependency that is already met.
		pair("dependency", d.Dependency, &j.Dependency, func(want, have string) bool { return want != "" || have == "" }),
		pair("licenses", d.Licenses, &j.Licenses, reworded),
		exact("reboot", d.Reboot, &j.Reboot),
		exact("network", d.Network, &j.Network),
		exact("mcs_label", d.McsLabel, &j.McsLabel),
		pair("mail_user", d.MailUser, &j.MailUser, orDefault(same)),
	}, func(f Field) bool { return f.Store == nil })
}

func pair[T any](name string, want, have *T, met func(want, have T) bool) Field {
	if want == nil {
		return Field{}
	}
	return Field{name, met(*want, *have), func() { *have = *want }}
}

func exact[T comparable](name string, want, have *T) Field { return pair(name, want, have, same) }

func same[T comparable](a, b T) bool { return a == b }

// reworded compares text that Slurm may spell in its own way.
func reworded(want, have string) bool { return (want == "") == (have == "") }

// sameFile allows for v0.0.42, which has no fields for the expanded paths, and shows those in their place.
func sameFile(j *api.V0044JobInfo) func(want, have string) bool {
	return func(want, have string) bool {
		return want == have || j.StdoutExpanded == "" && path.IsAbs(have) &&
			(strings.Contains(want, "%") || have == path.Join(j.CurrentWorkingDirectory, want) || want == "" && have == j.StandardOutput)
	}
}

// atLeast compares a count that Slurm raises to fit the rest of the request.
func atLeast(want, have api.V0044Uint32NoValStruct) bool { return have.Number >= want.Number }

// orDefault lets "" stand for whatever Slurm's default is.
func orDefault(met func(want, have string) bool) func(want, have string) bool {
	return func(want, have string) bool { return want == "" || met(want, have) }
}

// choices compares lists that Slurm sorts, and of which a job keeps one entry once it starts.
func choices(j *api.V0044JobInfo) func(want, have string) bool {
	within := func(some, all string) bool {
		list := strings.Split(strings.ToLower(all), ",")
		return !slices.ContainsFunc(strings.Split(strings.ToLower(some), ","), func(s string) bool { return !slices.Contains(list, s) })
	}
	return func(want, have string) bool { return within(have, want) && (j.Nodes != "" || within(want, have)) }
}

func ifSet[L comparable](limit L) *L {
	if limit == *new(L) {
		return nil
	}
	return &limit
}

func count[L any](n *int64, limit func(int64) L) *L {
	if n == nil {
		return nil
	}
	return new(limit(*n))
}

func joined(list []string) *string {
	if len(list) == 0 {
		return nil
	}
	return new(strings.Join(list, ","))
}
