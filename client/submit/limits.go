package submit

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/resources"
)

// Limits returns a hook that gives the CPU and the memory in defaults to each
// task of a job that asks for none, and refuses a job that asks for more CPUs,
// memory or GPUs than ceiling. A zero quantity is no default, and no ceiling.
//
// The ceiling is for the whole job, as [resources.Of] counts it, and for each
// task of an array. It also refuses what has no figure: whole nodes, all of a
// node's memory, or memory that is left to the cluster's default.
func Limits(defaults, ceiling resources.Requirements) Hook {
	return Hook{
		Default: func(_ context.Context, job Job) error {
			for _, d := range job.Components {
				if err := missing(d, defaults).ApplyTo(d); err != nil {
					return err
				}
			}
			return nil
		},
		Validate: func(_ context.Context, job Job) error { return checkCeiling(job.Components, ceiling) },
	}
}

// missing returns the defaults that d needs.
func missing(d *api.V0044JobDescMsg, defaults resources.Requirements) (r resources.Requirements) {
	if jobdesc.CPUsPerTask(d) == 0 && d.CpusPerTres == nil && d.MinimumCpus == nil && d.MinimumCpusPerNode == nil {
		r.CPU = defaults.CPU
	}
	if !jobdesc.HasMemory(d) {
		r.Memory = defaults.Memory
	}
	return r
}

func checkCeiling(components []*api.V0044JobDescMsg, ceiling resources.Requirements) error {
	var total resources.Requirements
	var nodes, memory string // why there is no figure
	for _, d := range components {
		asked := resources.Of(d)
		total.CPU.Add(asked.CPU)
		total.Memory.Add(asked.Memory)
		total.GPU.Add(asked.GPU)
		if wholeNodes(d) {
			nodes = "whole nodes"
		}
		switch {
		case !jobdesc.HasMemory(d):
			memory = "the cluster's default amount"
		case asked.Memory.IsZero():
			memory = "all that its nodes have"
		case wholeNodes(d) && !d.MemoryPerNode.Set:
			memory = "an amount for each CPU or GPU of whole nodes"
		}
	}
	return cmp.Or(
		over("cpu", total.CPU, ceiling.CPU, nodes, total.CPUs() > ceiling.CPUs()),
		over("memory", total.Memory, ceiling.Memory, memory, total.MiB() > ceiling.MiB()),
		over("gpu", total.GPU, ceiling.GPU, nodes, total.GPUs() > ceiling.GPUs()),
	)
}

// wholeNodes reports whether Slurm gives d every CPU and GPU of its nodes.
func wholeNodes(d *api.V0044JobDescMsg) bool {
	return slices.Contains(d.Shared, api.V0044JobDescMsgSharedNone) || slices.Contains(d.Shared, api.V0044JobDescMsgSharedTopo) ||
		jobdesc.Value(d.Reboot) || d.CoreSpecification != nil || d.ThreadSpecification != nil
}

// over takes exceeds in Slurm's units, so that a job may ask for the ceiling's own figure.
func over(name string, asked, ceiling resource.Quantity, unbounded string, exceeds bool) error {
	switch {
	case ceiling.IsZero():
	case exceeds:
		return slurmerr.Invalid(name, "the job asks for %s, over the limit of %s", &asked, &ceiling)
	case unbounded != "":
		return slurmerr.Invalid(name, "the job asks for %s, which may be over the limit of %s", unbounded, &ceiling)
	}
	return nil
}
