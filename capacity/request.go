package capacity

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/resources"
)

// Request is a job of one task on one node, outside any reservation.
type Request struct {
	// Resources without a CPU means one. Without memory it means the partition's
	// default, but GPUs need memory given, because Slurm does not show DefMemPerGPU.
	Resources resources.Requirements
	// Partition is the one to run in. Empty means any: Slurm does not show its default.
	Partition string
	// TimeLimit is rounded up to minutes. 0 means the partition's default.
	TimeLimit time.Duration
	// Features is a constraint as for sbatch, such as "ib&(h100|a100)", on active features.
	Features string
	// Exclusive asks for a whole node.
	Exclusive bool
	// Account, Qos and the user's Unix Groups are needed only by a partition that lists whom it admits.
	Account, Qos string
	Groups       []string

	// PowerUp also passes nodes that are powered down. Slurm gives
	// one to the job at once, and runs the job when the node is up.
	PowerUp bool
	// Backfill also passes nodes that pending jobs wait for, if the job ends before Slurm
	// plans to start them. It then starts with a later backfill pass, unless the plans change.
	Backfill bool
	// Strategy says which nodes score highest.
	Strategy Strategy
}

// Strategy is a way to rank the nodes that fit.
type Strategy int

const (
	// Pack prefers the node that would be fullest, which keeps others free for large jobs.
	Pack Strategy = iota
	// Spread prefers the node that would be emptiest.
	Spread
)

func (r *Request) validate() (features, error) {
	errs := r.Resources.Validate(field.NewPath("resources"))
	wanted, err := parseFeatures(r.Features)
	if err != nil {
		errs = append(errs, field.Invalid(field.NewPath("features"), field.OmitValueType{}, err.Error()))
	}
	if r.Resources.GPUs() > 0 && r.Resources.MiB() == 0 {
		errs = append(errs, field.Required(field.NewPath("resources", "memory"), "Slurm does not show its default for a job with GPUs"))
	}
	if r.TimeLimit < 0 {
		errs = append(errs, field.Invalid(field.NewPath("timeLimit"), r.TimeLimit.String(), "must not be negative"))
	}
	if r.Strategy != Pack && r.Strategy != Spread {
		errs = append(errs, field.Invalid(field.NewPath("strategy"), int(r.Strategy), "must be Pack or Spread"))
	}
	if len(errs) > 0 {
		return nil, slurmerr.InvalidFields(errs)
	}
	return wanted, nil
}

// Job returns the job that r stands for, bound to a candidate. Add its
// name, directory and environment, and submit it with a script.
func (r Request) Job(on Candidate) (job api.V0044JobDescMsg, err error) {
	if _, err := r.validate(); err != nil {
		return job, err
	}
	optional := func(s string) *string {
		if s == "" {
			return nil
		}
		return &s
	}
	job = api.V0044JobDescMsg{
		Partition: optional(on.Partition), RequiredNodes: []string{on.Node}, Nodes: new("1"), Tasks: new(int64(1)),
		CpusPerTask: new(int64(1)), // or DefCpuPerGPU would apply
		Constraints: optional(r.Features), Account: optional(r.Account), Qos: optional(r.Qos),
	}
	if r.TimeLimit > 0 {
		job.TimeLimit = api.Minutes(r.TimeLimit)
	}
	if r.Exclusive {
		job.Shared = []api.V0044JobDescMsgShared{api.V0044JobDescMsgSharedNone}
	}
	err = r.Resources.ApplyTo(&job)
	return job, err
}
