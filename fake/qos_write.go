package fake

import (
	"math"
	"net/http"
	"slices"
	"strconv"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
)

// postQos creates or updates each QoS. One failure undoes the whole batch.
func (c *Cluster) postQos(r *request, body *api.V0044OpenapiSlurmdbdQosResp) response {
	if !c.isAdmin(r) {
		return accessDenied
	}
	// Names are resolved before anything is written.
	for i := range body.Qos {
		if failed := c.resolvePreempt(&body.Qos[i]); failed != nil {
			return *failed
		}
	}
	before := slices.Clone(c.qos.rows)
	for i := range body.Qos {
		if failed := c.upsertQos(&body.Qos[i]); failed != nil {
			c.qos.rows = before
			return *failed
		}
	}
	return ok(nil)
}

// resolvePreempt turns a preempt list into stored names, in the order of their ids.
func (c *Cluster) resolvePreempt(sent *api.V0044Qos) *response {
	targets := map[*api.V0044Qos]bool{}
	for _, entry := range sent.Preempt.List {
		q := c.qos.byIDOrName(retype(entry))
		if q == nil || *q.Name != entry && strconv.FormatInt(*q.Id, 10) != retype(entry) {
			return new(refusal(2066, "Invalid qos specification", "Unable to resolve QOS: "+entry))
		}
		targets[q] = true
	}
	sent.Preempt.List = nil // so an empty list changes nothing
	for _, q := range c.qos.rows {
		if targets[q] {
			sent.Preempt.List = append(sent.Preempt.List, *q.Name)
		}
	}
	return nil
}

func (c *Cluster) upsertQos(sent *api.V0044Qos) *response {
	name := deref(sent.Name)
	q := c.qos.find(func(q *api.V0044Qos) bool { return accounting.Slot(*q.Name) == accounting.Slot(name) })
	if id := deref(sent.Id); id != 0 {
		named := q
		if q = c.qos.find(func(q *api.V0044Qos) bool { return *q.Id == id }); q == nil || name != "" && q != named {
			return new(refusal(9000, "Query empty or not RFC7320 compliant", "QOS was not found for the requested ID"))
		}
	}
	switch {
	case q != nil:
		q = q.DeepCopy()
	case name == "":
		return new(failure(http.StatusInternalServerError, -1, "Unspecified error", "Cannot create a QOS without a name"))
	default:
		q = c.qos.blank(name)
	}
	c.patchQos(q, sent)
	if c.qos.preempts(q, *q.Name, map[string]bool{}) {
		return new(refusal(2067, "QOS Preemption loop detected", "slurmdb_qos_modify() failed"))
	}
	c.qos.store(q)
	return nil
}

func (c *Cluster) patchQos(q, sent *api.V0044Qos) {
	sent.Name, sent.Id = nil, nil
	sent.Flags = qosFlags(q.Flags, sent.Flags)
	// Left out, the mode is reset.
	if sent.Preempt.Mode = inOrder(preemptModeOrder, sent.Preempt.Mode); len(sent.Preempt.Mode) == 0 {
		sent.Preempt.Mode = accounting.NewQos().Preempt.Mode
	}
	storedLists := field.All[api.V0044TresList](q)
	for i, list := range field.All[api.V0044TresList](sent) {
		*list.Value = c.mergeTres(*storedLists[i].Value, *list.Value)
	}
	storeLimits(sent)
	if sent.Priority.Infinite {
		sent.Priority = api.Uint32(0)
	}
	if sent.UsageFactor.Infinite {
		sent.UsageFactor = api.Float64(1)
	}
	if sent.Limits.Factor == api.Float64(0) {
		sent.Limits.Factor = api.V0044Float64NoValStruct{}
	}
	if deref(sent.Limits.GraceTime) < 0 {
		sent.Limits.GraceTime = nil
	}
	field.Merge(q, sent)
}

// storeLimits rewrites each limit as the database keeps it, and unsets those that it ignores.
func storeLimits[R any](sent *R) {
	for _, limit := range field.All[api.V0044Uint32NoValStruct](sent) {
		switch l := limit.Value; {
		case l.Infinite, l.Set && (l.Number < 0 || l.Number >= math.MaxUint32-1):
			*l = api.Unlimited()
		case !l.Set, l.Number > math.MaxInt32:
			*l = api.V0044Uint32NoValStruct{}
		}
	}
	for _, limit := range field.All[api.V0044Float64NoValStruct](sent) {
		switch l := limit.Value; {
		case l.Infinite:
			*l = api.UnlimitedFloat64()
		case !l.Set, l.Number < 0:
			*l = api.V0044Float64NoValStruct{}
		default:
			l.Number, _ = strconv.ParseFloat(strconv.FormatFloat(l.Number, 'f', 6, 64), 64)
		}
	}
}

// qosFlags returns the flags after a write. Left out, they are cleared.
func qosFlags(stored, sent []api.V0044QosFlags) []api.V0044QosFlags {
	switch {
	case slices.Contains(sent, api.V0044QosFlagsNOTSET):
		return stored
	case slices.Contains(sent, api.V0044QosFlagsADD):
		sent = append(sent, stored...)
	case slices.Contains(sent, api.V0044QosFlagsREMOVE):
		return slices.DeleteFunc(stored, func(f api.V0044QosFlags) bool { return slices.Contains(sent, f) })
	}
	return inOrder(qosFlagOrder, sent)
}

// inOrder returns the members of order that set holds: Slurm keeps flags as bits.
func inOrder[E comparable](order, set []E) []E {
	out := []E{}
	for _, member := range order {
		if slices.Contains(set, member) {
			out = append(out, member)
		}
	}
	return out
}

var (
	preemptModeOrder = []api.V0044QosPreemptMode{"SUSPEND", "REQUEUE", "CANCEL", "GANG"}
	qosFlagOrder     = []api.V0044QosFlags{
		"DELETED", "PARTITION_MINIMUM_NODE", "PARTITION_MAXIMUM_NODE", "PARTITION_TIME_LIMIT", "ENFORCE_USAGE_THRESHOLD",
		"NO_RESERVE", "REQUIRED_RESERVATION", "DENY_LIMIT", "OVERRIDE_PARTITION_QOS", "PARTITION_QOS", "NO_DECAY",
		"USAGE_FACTOR_SAFE", "RELATIVE",
	}
)
