// Package resources converts between Kubernetes-style quantities of CPU, memory
// and GPUs and the fields of a Slurm job.
//
// Slurm counts whole CPUs, whole GPUs and MiB, so quantities are rounded up:
// 500m is one CPU, and 1G, which is 10⁹ bytes, is 954 MiB.
package resources

import (
	"fmt"
	"math"
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	mebibyte = 1 << 20
	// maxCount is the most CPUs that Slurm stores for a task, and ample for GPUs.
	maxCount = math.MaxUint16 - 2
	// maxBytes keeps every amount of memory exact in a float64.
	maxBytes = 1 << 52
)

// Requirements is an amount of each resource. Zero means "not given".
//
// +k8s:deepcopy-gen=true
type Requirements struct {
	CPU    resource.Quantity `json:"cpu,omitzero"`
	Memory resource.Quantity `json:"memory,omitzero"`
	GPU    resource.Quantity `json:"gpu,omitzero"`
	// GPUModel is the GRES type, such as "h100". Empty means any.
	GPUModel string `json:"gpuModel,omitempty"`
}

// CPUs returns the number of CPUs, rounded up.
func (r Requirements) CPUs() int64 { return whole(r.CPU) }

// MiB returns the memory in MiB, rounded up.
func (r Requirements) MiB() int64 { return jobdesc.DivUp(whole(r.Memory), mebibyte) }

// GPUs returns the number of GPUs, rounded up.
func (r Requirements) GPUs() int64 { return whole(r.GPU) }

// whole is Value, which wraps around, kept within 0 and the largest int64.
func whole(q resource.Quantity) int64 {
	switch {
	case q.Sign() <= 0:
		return 0
	case q.AsApproximateFloat64() >= math.MaxInt64/2:
		return math.MaxInt64
	}
	return q.Value()
}

var modelForm = regexp.MustCompile(`^[\w.+-]{1,128}$`)

// Validate returns what keeps r from being the resources of a task.
func (r Requirements) Validate(path *field.Path) (errs field.ErrorList) {
	for _, q := range []struct {
		name  string
		value resource.Quantity
		most  int64
	}{{"cpu", r.CPU, maxCount}, {"memory", r.Memory, maxBytes}, {"gpu", r.GPU, maxCount}} {
		if q.value.Sign() < 0 || whole(q.value) > q.most {
			errs = append(errs, field.Invalid(path.Child(q.name), q.value.String(), fmt.Sprintf("must be from 0 to %d", q.most)))
		}
	}
	switch {
	case r.GPUModel == "":
	case !modelForm.MatchString(r.GPUModel):
		errs = append(errs, field.Invalid(path.Child("gpuModel"), r.GPUModel, `must be up to 128 letters, digits and "_.+-"`))
	case r.GPU.IsZero():
		errs = append(errs, field.Required(path.Child("gpu"), "a model needs a number of GPUs"))
	}
	return errs
}

// ApplyTo makes r the resources of each task of job, in place of what job asks
// of them. It leaves alone the resources that r does not give. Set the job's
// tasks and nodes first.
//
// Slurm has no memory per task. A job of one task gets it per node. Any other
// gets it per CPU, rounded up, so its CPUs per task are then fixed too.
func (r Requirements) ApplyTo(job *api.V0044JobDescMsg) error {
	if errs := r.Validate(nil); len(errs) > 0 {
		return slurmerr.InvalidFields(errs)
	}
	if n := r.CPUs(); n > 0 {
		job.CpusPerTask, job.CpusPerTres, job.TresPerTask = &n, nil, jobdesc.Without(job.TresPerTask, "cpu")
	}
	if n := r.GPUs(); n > 0 {
		r.applyGPUs(job, n)
	}
	if n := r.MiB(); n > 0 {
		applyMemory(job, n)
	}
	return nil
}

func (r Requirements) applyGPUs(job *api.V0044JobDescMsg, n int64) {
	for _, list := range []**string{&job.TresPerJob, &job.TresPerNode, &job.TresPerSocket, &job.TresPerTask} {
		*list = jobdesc.Without(*list, jobdesc.GPU)
	}
	job.NtasksPerTres = nil
	gpus := jobdesc.Tres{Name: jobdesc.GPU, Model: r.GPUModel, Count: n}
	job.TresPerTask = jobdesc.Join(jobdesc.Value(job.TresPerTask), gpus.String())
	// Slurm refuses GPUs per task unless it can tell the number of tasks.
	if least, most := jobdesc.Nodes(job); job.Tasks == nil && least == most {
		job.Tasks = new(jobdesc.Tasks(job, least))
	}
}

func applyMemory(job *api.V0044JobDescMsg, mib int64) {
	var unset api.V0044Uint64NoValStruct
	job.MemoryPerNode, job.MemoryPerCpu, job.MemoryPerTres = unset, unset, nil
	if _, most := jobdesc.Nodes(job); jobdesc.Tasks(job, most) == 1 {
		job.MemoryPerNode = api.Uint64(mib)
		return
	}
	cpus := max(jobdesc.CPUsPerTask(job), 1)
	if job.CpusPerTres == nil {
		job.CpusPerTask = &cpus
	}
	job.MemoryPerCpu = api.Uint64(jobdesc.DivUp(mib, cpus))
}

// Of returns what job asks for in all, without the GPUs' model. It counts a range
// of nodes at its top, one task of an array, and no defaults of the cluster.
// A request for whole nodes, or for all their memory, has no figure and adds nothing.
func Of(job *api.V0044JobDescMsg) Requirements {
	_, nodes := jobdesc.Nodes(job)
	tasks, gpus := jobdesc.Tasks(job, nodes), jobdesc.GPUs(job, nodes)
	if jobdesc.Value(job.Overcommit) {
		tasks = nodes
	}
	cpus := max(jobdesc.Mul(tasks, max(jobdesc.CPUsPerTask(job), 1)), jobdesc.Value(job.MinimumCpus),
		jobdesc.Mul(nodes, jobdesc.Value(job.MinimumCpusPerNode)), jobdesc.Mul(gpus, jobdesc.Count(job.CpusPerTres, jobdesc.GPU)))
	mib := max(jobdesc.Mul(nodes, job.MemoryPerNode.Number), jobdesc.Mul(cpus, job.MemoryPerCpu.Number),
		jobdesc.Mul(gpus, jobdesc.Count(job.MemoryPerTres, jobdesc.GPU)))
	return Requirements{
		CPU:    *resource.NewQuantity(cpus, resource.DecimalSI),
		Memory: *resource.NewQuantity(jobdesc.Mul(mib, mebibyte), resource.BinarySI),
		GPU:    *resource.NewQuantity(gpus, resource.DecimalSI),
	}
}
