package accounting

import (
	"slices"
	"strconv"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// NormalQos is the QoS that comes with a site, and that root's association starts with.
const NormalQos = "normal"

// ScratchQos names the scratch QoS that empties q's preempt list. It follows from q's
// id, so that the next try finds what an outage left behind.
func ScratchQos(q *api.V0044Qos) string { return ScratchPrefix + strconv.FormatInt(deref(q.Id), 10) }

// NewQos returns a QoS as Slurm makes it: every field set but the name and the id.
func NewQos() *api.V0044Qos {
	q := &api.V0044Qos{Description: new(""), Flags: []api.V0044QosFlags{}}
	ClearLimits(q)
	q.Priority, q.UsageFactor = api.Uint32(0), api.Float64(1)
	q.Limits.GraceTime = new(int64(0))
	q.Preempt.List = []string{}
	q.Preempt.Mode = []api.V0044QosPreemptMode{api.V0044QosPreemptModeDISABLED}
	return q
}

// QosPatch turns want, which has passed field.Validate, into the patch for have:
// only what differs, written as it will read back. It returns what Slurm would
// misread. TRES and preempt names are left for the caller to look up.
func QosPatch(have, want *api.V0044Qos) []error {
	want.Name, want.Id = nil, nil
	// First, so that whatever is stored can be sent back, even if the client would refuse to set it.
	field.DropEqual(have, want)
	normalizeQos(want)
	problems := NormalizeTres(want)
	field.DropEqual(have, want)

	problems = append(problems, CheckRanges(want)...)
	if n, ok := want.Limits.Factor.Value(); ok && n == 0 {
		problems = append(problems, slurmerr.Invalid("limits.factor", "Slurm ignores 0; use unlimited to remove the factor"))
	}
	for _, flag := range want.Flags {
		if slices.Contains(internalQosFlags, flag) && !slices.Contains(have.Flags, flag) {
			problems = append(problems, slurmerr.Invalid("flags", "%s is Slurm's own and cannot be set", flag))
		}
	}
	return problems
}

var internalQosFlags = []api.V0044QosFlags{
	api.V0044QosFlagsNOTSET, api.V0044QosFlagsADD, api.V0044QosFlagsREMOVE,
	api.V0044QosFlagsDELETED, api.V0044QosFlagsPARTITIONQOS,
}

func normalizeQos(q *api.V0044Qos) {
	roundFloats(q)
	if q.Priority.Infinite {
		q.Priority = api.Uint32(0)
	}
	if q.UsageFactor.Infinite {
		q.UsageFactor = api.Float64(1)
	}
	if q.Preempt.Mode != nil {
		// DISABLED is the absence of the other modes.
		const disabled = api.V0044QosPreemptModeDISABLED
		q.Preempt.Mode = slices.DeleteFunc(q.Preempt.Mode, func(m api.V0044QosPreemptMode) bool { return m == disabled })
		if len(q.Preempt.Mode) == 0 {
			q.Preempt.Mode = append(q.Preempt.Mode, disabled)
		}
	}
}
