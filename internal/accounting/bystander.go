package accounting

import (
	"regexp"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// likeWildcards are the characters that SQL's LIKE does not take literally.
const likeWildcards = `_%\`

// likeToRegexp works on the output of QuoteMeta, where a backslash is doubled.
var likeToRegexp = strings.NewReplacer("_", ".", "%", ".*", `\\`, ".*")

// Like returns the test of SQL's LIKE. It takes a backslash for "%", to be on the safe side.
func Like(pattern string) func(string) bool {
	return regexp.MustCompile("(?is)^" + likeToRegexp.Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "_"))) + "$").MatchString
}

// Overreaches reports whether deleting a could take associations that are not Within it.
func Overreaches(a *api.V0044Assoc) bool { return strings.ContainsAny(deref(a.Lineage), likeWildcards) }

// DeletedWith returns the test for what Slurm deletes along with top. It looks for the lineage
// with an unescaped LIKE, so "/bio_lab/" also takes "/bio-lab/", "/bio/lab/" and all below them.
func DeletedWith(top *api.V0044Assoc) func(*api.V0044Assoc) bool {
	if !Overreaches(top) {
		return func(a *api.V0044Assoc) bool { return Within(a, top) }
	}
	matches := Like(*top.Lineage + "%")
	return func(a *api.V0044Assoc) bool {
		return deref(a.Cluster) == deref(top.Cluster) && matches(deref(a.Lineage))
	}
}

// Owner is an account or a user, by one of the two names.
type Owner struct{ Account, User string }

// Owns reports whether a is the account's own association, or one of the user's.
func (o Owner) Owns(a *api.V0044Assoc) bool {
	return strings.EqualFold(deref(a.User), o.User) && (o.User != "" || strings.EqualFold(deref(a.Account), o.Account))
}

// Overreaches reports whether Slurm takes the name for a pattern.
func (o Owner) Overreaches() bool { return strings.ContainsAny(o.Account+o.User, likeWildcards) }

// DeletedWith returns the test for what Slurm deletes along with the record, even if that has no association.
// It looks for the name anywhere in the lineages of all clusters, with an unescaped LIKE. So the user
// john_doe takes john.doe's associations, and the account gpu takes those with the partition gpu.
func (o Owner) DeletedWith() func(*api.V0044Assoc) bool {
	segment := o.Account
	if o.User != "" {
		segment = userMark + o.User
	}
	matches := Like("%/" + segment + "/%")
	if segment = strings.ToLower("/" + segment + "/"); !o.Overreaches() {
		matches = func(lineage string) bool { return strings.Contains(strings.ToLower(lineage), segment) }
	}
	return func(a *api.V0044Assoc) bool { return matches(deref(a.Lineage)) }
}

// CheckBystanders refuses a delete if it would take any of rows that lies below none of tops.
func CheckBystanders(deleted func(*api.V0044Assoc) bool, tops []*api.V0044Assoc, rows []types.V0044Association) error {
	for i := range rows {
		a := &rows[i].V0044Assoc
		if deleted(a) && !slices.ContainsFunc(tops, func(top *api.V0044Assoc) bool { return Within(a, top) }) {
			return Bystander(&rows[i])
		}
	}
	return nil
}

// Bystander is the error of a delete that would take an unrelated association along.
func Bystander(a *types.V0044Association) error {
	return slurmerr.New(slurmerr.ErrConflict,
		"Slurm would also delete association %s, because it finds the name in the path %q, reading '_' as any character; move or delete that one first",
		a.GetKey(), deref(a.Lineage))
}
