package accounting

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// userMark precedes a user's name in a lineage.
const userMark = "0-"

// Lineage returns Slurm's path to a, given its parent's: "/science/physics/0-ann/gpu/".
func Lineage(parent string, a *api.V0044Assoc) string {
	switch user, partition := deref(a.User), deref(a.Partition); {
	case user == "":
		return parent + deref(a.Account) + "/"
	case partition == "":
		return parent + userMark + user + "/"
	default:
		return parent + userMark + user + "/" + partition + "/"
	}
}

// Within reports whether a is top, or lies below it. A user's associations with
// a partition lie below the one without.
func Within(a, top *api.V0044Assoc) bool {
	return deref(a.Cluster) == deref(top.Cluster) &&
		strings.HasPrefix(strings.ToLower(deref(a.Lineage)), strings.ToLower(deref(top.Lineage)))
}

// InForce returns own with what it inherits from the limits in force at its parent.
// Limits on a group are not inherited. The result shares memory with both.
func InForce(own, parent *api.V0044Assoc) *api.V0044Assoc {
	a := *own
	from := inheritedLimits(parent)
	for i, limit := range inheritedLimits(&a) {
		if limit.Infinite {
			*limit = *from[i]
		}
	}
	fromTres := inheritedTres(parent)
	for i, list := range inheritedTres(&a) {
		*list = overlayTres(*list, *fromTres[i])
	}
	if len(a.Qos) == 0 {
		a.Qos = parent.Qos
	}
	if deref(a.Default.Qos) == "" {
		a.Default.Qos = parent.Default.Qos
	}
	return &a
}

func inheritedLimits(a *api.V0044Assoc) [6]*api.V0044Uint32NoValStruct {
	jobs := &a.Max.Jobs
	return [...]*api.V0044Uint32NoValStruct{&jobs.Active, &jobs.Accruing, &jobs.Total, &jobs.Per.WallClock, &a.Min.PriorityThreshold, &a.Priority}
}

func inheritedTres(a *api.V0044Assoc) [4]*api.V0044TresList {
	tres := &a.Max.Tres
	return [...]*api.V0044TresList{&tres.Per.Job, &tres.Per.Node, &tres.Minutes.Per.Job, &tres.Minutes.Total}
}

func overlayTres(own, parent api.V0044TresList) api.V0044TresList {
	if len(parent) == 0 {
		return own
	}
	merged := slices.Clone(own)
	for _, tres := range parent {
		if !slices.ContainsFunc(own, func(t api.V0044Tres) bool { return sameTres(t, tres) }) {
			merged = append(merged, tres)
		}
	}
	slices.SortStableFunc(merged, func(a, b api.V0044Tres) int { return cmp.Compare(deref(a.Id), deref(b.Id)) })
	return merged
}

// CheckDefaultQos refuses limits in force whose default QoS is not among their QoS.
// Slurm lets an account start out so, and then refuses its users and its updates.
func CheckDefaultQos(inForce *api.V0044Assoc) error {
	name := deref(inForce.Default.Qos)
	if name == "" || slices.ContainsFunc(inForce.Qos, func(q string) bool { return strings.EqualFold(q, name) }) {
		return nil
	}
	return slurmerr.Invalid("default.qos", "%q, its own or inherited, is not among the association's QoS %q", name, inForce.Qos)
}

// Stranded returns those of rows, which hold their own settings, that lie
// below top and whose default QoS would fail CheckDefaultQos with top in force.
func Stranded(top *api.V0044Assoc, rows []types.V0044Association) (stranded []types.ObjectKey) {
	children := map[string][]*types.V0044Association{}
	for i := range rows {
		if a := &rows[i].V0044Assoc; deref(a.Cluster) == deref(top.Cluster) && !IsRoot(a) {
			parent := strings.ToLower(ParentName(a))
			children[parent] = append(children[parent], &rows[i])
		}
	}
	for queue := []*api.V0044Assoc{top}; len(queue) > 0; queue = queue[1:] {
		name := strings.ToLower(deref(queue[0].Account))
		for _, child := range children[name] {
			inForce := InForce(&child.V0044Assoc, queue[0])
			if CheckDefaultQos(inForce) != nil {
				stranded = append(stranded, child.GetKey())
			}
			if deref(child.User) == "" {
				queue = append(queue, inForce)
			}
		}
		delete(children, name) // so that a loop in a broken tree ends
	}
	return stranded
}

// ParentName returns the account that a belongs under.
func ParentName(a *api.V0044Assoc) string {
	if deref(a.User) != "" {
		return deref(a.Account)
	}
	return cmp.Or(deref(a.ParentAccount), Root)
}
