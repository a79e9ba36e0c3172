package accounting

import (
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// blankAssociation is shared, and only copied.
var blankAssociation = func() *api.V0044Assoc {
	a := &api.V0044Assoc{Comment: new(""), Flags: []api.V0044AssocFlags{}, Qos: []string{}, SharesRaw: new(int64(1))}
	a.Default.Qos = new("")
	ClearLimits(a)
	return a
}()

// NewAssociation returns an association as Slurm makes it: every field set but the id,
// the lineage and is_default. It has no limit and no QoS of its own, so it inherits all.
func NewAssociation(cluster, account, user, partition string) *api.V0044Assoc {
	a := blankAssociation.DeepCopy()
	a.Cluster, a.Account, a.User, a.Partition, a.ParentAccount = &cluster, &account, &user, &partition, new("")
	if user == "" && !IsRoot(a) {
		*a.ParentAccount = Root
	}
	return a
}

// IsRoot reports whether a is the top of its cluster's tree.
func IsRoot(a *api.V0044Assoc) bool {
	return deref(a.User) == "" && strings.EqualFold(deref(a.Account), Root)
}

// BuiltIn reports whether a is one of the two associations that come with a cluster: root's, as an account and as a user.
func BuiltIn(a *api.V0044Assoc) bool {
	return IsRoot(a) || deref(a.Account) == Root && deref(a.User) == Root && deref(a.Partition) == ""
}

// CheckAssociationKey refuses a cluster, account, user and partition that can name no association.
func CheckAssociationKey(a *api.V0044Assoc) error {
	switch {
	case deref(a.Cluster) == "":
		return slurmerr.Invalid("cluster", "an association needs one")
	case deref(a.Account) == "":
		return slurmerr.Invalid("account", "an association needs one")
	case deref(a.User) == "" && deref(a.Partition) != "":
		return slurmerr.Invalid("partition", "only a user's association can have one")
	}
	return nil
}

// AssociationPatch is QosPatch for an association. have holds its own limits, and has
// no id if it does not exist yet. QoS and the parent are left for the caller to look up.
func AssociationPatch(have, want *api.V0044Assoc) []error {
	problems := identityPatch(have, want)
	want.Id, want.Lineage, want.Accounting = nil, nil, nil
	if len(want.Flags) == 0 {
		want.Flags = nil
	}
	// A user's first association becomes the default, asked or not.
	if !deref(want.IsDefault) && !deref(have.IsDefault) {
		want.IsDefault = nil
	}
	if want.ParentAccount != nil && *want.ParentAccount == "" && deref(have.User) == "" && !IsRoot(have) {
		want.ParentAccount = new(Root)
	}
	dropSameName(have.ParentAccount, &want.ParentAccount)
	dropSameName(have.Default.Qos, &want.Default.Qos)
	field.DropEqual(have, want)
	problems = append(problems, NormalizeTres(want)...)
	field.DropEqual(have, want)
	return slices.Concat(problems, CheckRanges(want), unreachable(have, want))
}

func identityPatch(have, want *api.V0044Assoc) (problems []error) {
	for _, part := range []struct {
		path string
		have *string
		want **string
	}{
		{"cluster", have.Cluster, &want.Cluster}, {"account", have.Account, &want.Account},
		{"user", have.User, &want.User}, {"partition", have.Partition, &want.Partition},
	} {
		if dropSameName(part.have, part.want); *part.want != nil {
			problems = append(problems, slurmerr.Invalid(part.path, "is %q, but the key says %q", **part.want, deref(part.have)))
		}
		*part.want = nil
	}
	if p := deref(have.Partition); have.Id == nil && p != "" && (len(p) > maxNameLength || !plainName.MatchString(p)) {
		problems = append(problems, slurmerr.Invalid("partition", "%.80q may hold only up to %d ASCII letters, digits, '_', '.' and '-'", p, maxNameLength))
	}
	return problems
}

// unreachable returns the parts of a patch that Slurm would answer with 200 and ignore.
func unreachable(have, patch *api.V0044Assoc) (problems []error) {
	refuse := func(applies bool, path, why string) {
		if applies {
			problems = append(problems, slurmerr.Invalid(path, "%s", why))
		}
	}
	isUser := deref(have.User) != ""
	// Deleting a scratch QoS does empty the list, but slurmctld then allows the association no QoS at all.
	refuse(patch.Qos != nil && len(patch.Qos) == 0, "qos",
		"the REST API cannot make an association inherit its QoS again; name the parent's QoS, or run sacctmgr modify with qos=''")
	refuse(patch.Comment != nil && have.Id != nil, "comment", "the REST API sets it only on creation")
	refuse(patch.Flags != nil, "flags", "they follow the account's; change those")
	refuse(patch.IsDefault != nil && !*patch.IsDefault, "is_default", "cannot be cleared; make another of the user's associations the default")
	refuse(deref(patch.IsDefault) && !isUser, "is_default", "only a user's association can be a default")
	refuse(patch.ParentAccount != nil && isUser, "parent_account", "a user's association has none; its account places it")
	refuse(patch.ParentAccount != nil && IsRoot(have), "parent_account", "root has none")
	return problems
}

// NamesQos reports whether a patch refers to any QoS.
func NamesQos(patch *api.V0044Assoc) bool {
	return len(patch.Qos) > 0 || deref(patch.Default.Qos) != ""
}

// ResolveQos spells each QoS of patch as slurmdbd does, and returns those that do not exist. ids is the
// same in the form to send: Slurm reads names as typed values and by letter case, and an empty one crashes it.
func ResolveQos(patch *api.V0044Assoc, all []types.V0044Qos) (ids *api.V0044Assoc, problems []error) {
	byName := make(map[string]*types.V0044Qos, len(all))
	for i := range all {
		byName[strings.ToLower(deref(all[i].Name))] = &all[i]
	}
	resolve := func(path string, name *string) string {
		q := byName[strings.ToLower(*name)]
		if q == nil {
			problems = append(problems, slurmerr.Invalid(path, "there is no QoS %q", *name))
			return ""
		}
		*name = deref(q.Name)
		return strconv.FormatInt(deref(q.Id), 10)
	}
	ids = &api.V0044Assoc{}
	for i := range patch.Qos {
		if id := resolve("qos", &patch.Qos[i]); !slices.Contains(ids.Qos, id) {
			ids.Qos = append(ids.Qos, id)
		}
	}
	if deref(patch.Default.Qos) != "" {
		ids.Default.Qos = new(resolve("default.qos", patch.Default.Qos))
	}
	return ids, problems
}

// RecSet returns a's settings under the names that the endpoints for adding associations take.
func RecSet(a *api.V0044Assoc) (set api.V0044AssocRecSet) {
	copyRecSet(a, &set, true)
	return set
}

// FromRecSet undoes RecSet.
func FromRecSet(set *api.V0044AssocRecSet) *api.V0044Assoc {
	a := &api.V0044Assoc{}
	copyRecSet(a, set, false)
	return a
}

func copyRecSet(a *api.V0044Assoc, s *api.V0044AssocRecSet, forth bool) {
	jobs, tres := &a.Max.Jobs, &a.Max.Tres
	copyPairs(forth, &a.Comment, &s.Comment, &a.Default.Qos, &s.Defaultqos, &a.ParentAccount, &s.Parent)
	copyPairs(forth, &a.SharesRaw, &s.Fairshare)
	copyPairs(forth, &a.Qos, &s.Qoslevel)
	copyPairs(forth,
		&jobs.Per.Count, &s.Grpjobs, &jobs.Per.Accruing, &s.Grpjobsaccrue, &jobs.Per.Submitted, &s.Grpsubmitjobs,
		&jobs.Active, &s.Maxjobs, &jobs.Accruing, &s.Maxjobsaccrue, &jobs.Total, &s.Maxsubmitjobs,
		&a.Max.Per.Account.WallClock, &s.Grpwall, &jobs.Per.WallClock, &s.Maxwalldurationperjob,
		&a.Min.PriorityThreshold, &s.Minpriothresh, &a.Priority, &s.Priority)
	copyPairs(forth,
		&tres.Total, &s.Grptres, &tres.Group.Minutes, &s.Grptresmins, &tres.Group.Active, &s.Grptresrunmins,
		&tres.Per.Job, &s.Maxtresperjob, &tres.Per.Node, &s.Maxtrespernode,
		&tres.Minutes.Per.Job, &s.Maxtresminsperjob, &tres.Minutes.Total, &s.Maxtresrunmins)
}

// copyPairs copies the first of each pair to the second, or back.
func copyPairs[T any](forth bool, pairs ...*T) {
	for pair := range slices.Chunk(pairs, 2) {
		if forth {
			*pair[1] = *pair[0]
		} else {
			*pair[0] = *pair[1]
		}
	}
}
