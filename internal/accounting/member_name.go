package accounting

import (
	"regexp"
	"strings"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Root names the account at the top of every cluster, and its administrator.
const Root = "root"

// RootDescription is the description that Slurm gives the root account.
const RootDescription = "default root account"

// maxClusterName leaves room for the suffixes of a cluster's table names.
const maxClusterName = 40

var (
	// Directories give users names such as "ann@example.org", "host$" and "10045".
	memberName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@$-]*$`)
	// A path keeps such a number as it is, and only for a QoS does it mean an id.
	wholeNumber = regexp.MustCompile(`^[1-9][0-9]{0,17}$`)
	// Slurm takes this for text, unless it is a typedName. It routes no "+" or ",".
	wordyName = regexp.MustCompile(`^\pL([^+,]*[^+,\s])?$`)
)

// CheckMemberName is CheckName for a new account, user or wckey.
func CheckMemberName(name string) error {
	switch {
	case strings.HasPrefix(name, userMark):
		return slurmerr.Invalid("name", "may not start with %q, by which Slurm tells a user from an account", userMark)
	case len(name) <= maxNameLength && Literal(name) && !IsScratch(name):
		return nil
	}
	return CheckName(name)
}

// CheckClusterName is CheckName for a new cluster.
func CheckClusterName(name string) error {
	switch {
	case len(name) > maxClusterName:
		return slurmerr.Invalid("name", "is longer than %d characters", maxClusterName)
	case name != strings.ToLower(name):
		return slurmerr.Invalid("name", "%q must be in lower case, as slurmctld reports its ClusterName", name)
	}
	return CheckName(name)
}

// Literal reports whether both a path and a filter carry the name of an account,
// a user, a cluster or a wckey as it is. A filter is split at commas and loses quotes.
func Literal(name string) bool {
	return memberName.MatchString(name) && (!typedName.MatchString(name) || wholeNumber.MatchString(name))
}

// CheckDeletable refuses a name that the path of a delete would turn into another.
func CheckDeletable(name string) error {
	if Literal(name) || wordyName.MatchString(name) && !typedName.MatchString(name) {
		return nil
	}
	return slurmerr.Invalid("name", "slurmrestd would misread %q; delete it with sacctmgr", name)
}

// Unambiguous reports whether no other name can share the Slot of this one.
func Unambiguous(name string) bool { return len(name) < uniquePrefix }

func deref[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}

// dropSameName unsets want if it differs from have in letter case at most.
func dropSameName(have *string, want **string) {
	if *want != nil && strings.EqualFold(deref(have), **want) {
		*want = nil
	}
}
