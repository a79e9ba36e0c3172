package sbatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

// mpiVariables make the mpirun of Open MPI, MPICH and Intel MPI start its ranks through srun.
var mpiVariables = []string{
	"OMPI_MCA_plm_slurm_args=--external-launcher", "PRTE_MCA_plm_slurm_args=--external-launcher",
	"HYDRA_BOOTSTRAP=slurm", "HYDRA_LAUNCHER_EXTRA_ARGS=--external-launcher",
	"I_MPI_HYDRA_BOOTSTRAP=slurm", "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=--external-launcher",
}

// setExport takes the assignments. A name alone passes on a variable of the
// submitter, and the request's variables are passed on anyway.
func setExport(c *component, d directive) error {
	var assigned []string
	var quote rune
	entries := strings.FieldsFunc(d.value, func(r rune) bool {
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		}
		return r == ',' && quote == 0
	})
	for _, entry := range slices.Backward(entries) { // the last of a name wins
		switch at := strings.IndexByte(entry, '='); {
		case at == 0:
			return errors.New("a variable has no name")
		case at > 0:
			assigned = append(assigned, entry)
		}
	}
	c.Environment = jobdesc.AddVariables(nil, assigned)
	slices.Reverse(c.Environment)
	return nil
}

// setEnvironment adds the variables that sbatch sets. Scripts read them, and
// srun takes from them what each task gets.
func setEnvironment(jobs []*desc, script []*component) {
	shared := slices.Clone(mpiVariables)
	for i, d := range jobs {
		d.Environment = jobdesc.AddVariables(d.Environment, script[i].jobVariables(d).format(""))
		suffix := ""
		if len(jobs) > 1 {
			suffix = fmt.Sprintf("_HET_GROUP_%d", i)
		}
		shared = append(shared, script[i].stepVariables(d).format(suffix)...)
	}
	jobs[0].Environment = jobdesc.AddVariables(jobs[0].Environment, shared)
}

// variables holds names, without SLURM_, and values. An empty value is left out.
type variables [][2]string

func (vars variables) format(suffix string) (env []string) {
	for _, v := range vars {
		if v[1] != "" {
			env = append(env, "SLURM_"+v[0]+suffix+"="+v[1])
		}
	}
	return env
}

func (c *component) jobVariables(d *desc) variables {
	export := c.value("export")
	if strings.EqualFold(export, "all") {
		export = ""
	}
	return variables{
		{"SUBMIT_DIR", jobdesc.Value(d.CurrentWorkingDirectory)},
		{"CONTAINER", jobdesc.Value(d.Container)},
		{"CONTAINER_ID", jobdesc.Value(d.ContainerId)},
		{"JOB_DEPENDENCY", jobdesc.Value(d.Dependency)},
		{"EXPORT_ENV", export},
		{"GET_USER_ENV", when(c.has("get-user-env") || export != "" && !strings.EqualFold(export, "nil"), "1")},
		{"HINT", c.hintFor(d)},
	}
}

// stepVariables are those that a heterogeneous job has once for each component.
func (c *component) stepVariables(d *desc) variables {
	distribution, planeSize, _ := strings.Cut(jobdesc.Value(d.Distribution), "=")
	planeSize, pack, _ := strings.Cut(planeSize, ",")
	bound := len(d.MemoryBindingType) > 0
	return variables{
		{"NTASKS", decimal(d.Tasks)},
		{"NPROCS", decimal(d.Tasks)},
		{"NTASKS_PER_NODE", decimal(d.TasksPerNode)},
		{"NTASKS_PER_SOCKET", decimal(d.TasksPerSocket)},
		{"NTASKS_PER_CORE", decimal(d.TasksPerCore)},
		{"NTASKS_PER_GPU", decimal(d.NtasksPerTres)},
		{"CPUS_PER_TASK", decimal(d.CpusPerTask)},
		{"THREADS_PER_CORE", decimal(d.ThreadsPerCore)},
		{"TRES_PER_TASK", jobdesc.Value(d.TresPerTask)},
		{"TRES_BIND", jobdesc.Value(d.TresBind)},
		{"GPUS", ofGPUs(d.TresPerJob)},
		{"GPUS_PER_NODE", when(same(d.TresPerNode, c.TresPerNode), c.value("gpus-per-node"))},
		{"GPUS_PER_SOCKET", ofGPUs(d.TresPerSocket)},
		{"CPUS_PER_GPU", ofGPUs(d.CpusPerTres)},
		{"MEM_PER_GPU", ofGPUs(d.MemoryPerTres)},
		{"GPU_FREQ", strings.TrimPrefix(jobdesc.Value(d.TresFreq), "gpu:")},
		{"DISTRIBUTION", jobdesc.Value(jobdesc.Join(distribution, pack))},
		{"DIST_PLANESIZE", planeSize},
		{"MEM_BIND", when(bound, memoryBinding(d))},
		{"MEM_BIND_VERBOSE", when(bound, cmp.Or(when(slices.Contains(d.MemoryBindingType, bindVerbose), "verbose"), "quiet"))},
	}
}

func when(condition bool, value string) string {
	if condition {
		return value
	}
	return ""
}

func decimal(n *int64) string { return when(n != nil, strconv.FormatInt(jobdesc.Value(n), 10)) }

// ofGPUs turns "gres/gpu:h100:2" back into "h100:2".
func ofGPUs(list *string) string {
	var entries []string
	for _, entry := range jobdesc.Entries(list) {
		if rest, ok := strings.CutPrefix(entry, jobdesc.GPU); ok && strings.IndexAny(rest, ":=") == 0 {
			entries = append(entries, strings.ReplaceAll(rest[1:], "=", ":"))
		}
	}
	return strings.Join(entries, ",")
}

func memoryBinding(d *desc) string {
	var words []string
	for _, t := range d.MemoryBindingType {
		name := strings.ToLower(string(t))
		words = append(words, name+when(name == "map" || name == "mask", "_mem:"+jobdesc.Value(d.MemoryBinding)))
	}
	return strings.Join(words, ",")
}
