package v1alpha1

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/types"
)

// QosName returns the name of the QoS, in lower case, since Slurm ignores case.
func (r *SlurmQos) QosName() string { return strings.ToLower(cmp.Or(r.Spec.Name, r.Name)) }

// Qos returns the QoS that the resource describes. An error matches client.ErrInvalid.
func (r *SlurmQos) Qos() (*types.V0044Qos, error) {
	var p parser
	s, q := &r.Spec, &types.V0044Qos{}
	q.Name, q.Description = new(r.QosName()), new(s.Description)
	q.Flags, q.Priority = convert[api.V0044QosFlags](s.Flags), s.Priority.limit()
	q.UsageFactor, q.UsageThreshold, q.Limits.Factor = s.UsageFactor.limit(), s.UsageThreshold.limit(), s.LimitFactor.limit()

	q.Preempt.List, q.Preempt.Mode = s.Preempt, convert[api.V0044QosPreemptMode](s.PreemptMode)
	q.Preempt.ExemptTime = p.duration("preemptExemptTime", s.PreemptExemptTime, api.Seconds)
	q.Limits.GraceTime = new(p.duration("graceTime", s.GraceTime, api.Seconds).Number)

	most, least := &q.Limits.Max, &q.Limits.Min
	most.WallClock.Per.Qos = p.duration("grpWall", s.GrpWall, api.Minutes)
	most.WallClock.Per.Job = p.duration("maxWall", s.MaxWall, api.Minutes)

	most.ActiveJobs.Count = s.GrpJobs.limit()
	most.ActiveJobs.Accruing = s.GrpJobsAccrue.limit()
	most.Jobs.Count = s.GrpSubmitJobs.limit()
	most.Jobs.ActiveJobs.Per.Account = s.MaxJobsPerAccount.limit()
	most.Jobs.ActiveJobs.Per.User = s.MaxJobsPerUser.limit()
	most.Accruing.Per.Account = s.MaxJobsAccruePerAccount.limit()
	most.Accruing.Per.User = s.MaxJobsAccruePerUser.limit()
	most.Jobs.Per.Account = s.MaxSubmitJobsPerAccount.limit()
	most.Jobs.Per.User = s.MaxSubmitJobsPerUser.limit()
	least.PriorityThreshold = s.MinPrioThreshold.limit()

	most.Tres.Total = p.tres("grpTres", s.GrpTres)
	most.Tres.Minutes.Total = p.tres("grpTresMins", s.GrpTresMins)
	most.Tres.Minutes.Per.Qos = p.tres("grpTresRunMins", s.GrpTresRunMins)
	most.Tres.Per.Account = p.tres("maxTresPerAccount", s.MaxTresPerAccount)
	most.Tres.Per.Job = p.tres("maxTresPerJob", s.MaxTresPerJob)
	most.Tres.Per.Node = p.tres("maxTresPerNode", s.MaxTresPerNode)
	most.Tres.Per.User = p.tres("maxTresPerUser", s.MaxTresPerUser)
	most.Tres.Minutes.Per.Job = p.tres("maxTresMinsPerJob", s.MaxTresMinsPerJob)
	most.Tres.Minutes.Per.Account = p.tres("maxTresRunMinsPerAccount", s.MaxTresRunMinsPerAccount)
	most.Tres.Minutes.Per.User = p.tres("maxTresRunMinsPerUser", s.MaxTresRunMinsPerUser)
	least.Tres.Per.Job = p.tres("minTresPerJob", s.MinTresPerJob)
	return q, errors.Join(p...)
}

// parser collects the spec's mistakes.
//
// +kubebuilder:object:generate=false
type parser []error

func (p *parser) check(field string, err error) {
	if err != nil {
		*p = append(*p, fmt.Errorf("spec.%s is %w: %w", field, client.ErrInvalid, err))
	}
}

func (p *parser) tres(field string, s Tres) api.V0044TresList {
	list, err := api.ParseTres(string(s))
	p.check(field, err)
	return list
}

// duration relies on Duration's pattern, which keeps the sum from overflowing.
func (p *parser) duration(field string, s Duration, unit func(time.Duration) api.V0044Uint32NoValStruct) api.V0044Uint32NoValStruct {
	if s == "" {
		return api.V0044Uint32NoValStruct{}
	}
	days, rest, found := strings.Cut(string(s), "d")
	if !found {
		days, rest = "0", days
	}
	hourPerDay, err := time.ParseDuration(days + "h")
	p.check(field, err)
	d, err := time.ParseDuration(cmp.Or(rest, "0"))
	p.check(field, err)
	return unit(24*hourPerDay + d)
}

func (c *Count) limit() api.V0044Uint32NoValStruct {
	if c == nil {
		return api.V0044Uint32NoValStruct{}
	}
	return api.Uint32(*c)
}

func (f *Factor) limit() api.V0044Float64NoValStruct {
	if f == nil {
		return api.V0044Float64NoValStruct{}
	}
	return api.Float64(float64(*f))
}

func convert[To, From ~string](from []From) (to []To) {
	for _, s := range from {
		to = append(to, To(s))
	}
	return to
}
