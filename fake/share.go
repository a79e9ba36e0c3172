package fake

import (
	"cmp"
	"errors"
	"math"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

// sharesOfParent is the raw share of an association whose fair share is its parent's.
const sharesOfParent = math.MaxInt32

func init() {
	onAdd((*Cluster).addShare)
	on("GET slurm/shares", (*Cluster).listShares)
}

// addShare stores a row as it is, which is how a test gets usage. It stands in for the association with its id.
func (c *Cluster) addShare(obj *types.V0044Share) error {
	if obj.Id == 0 {
		return errors.New("it has no id")
	}
	c.nodes.shares = putShare(c.nodes.shares, obj.V0044AssocSharesObjWrap)
	return nil
}

func putShare(rows []api.V0044AssocSharesObjWrap, row api.V0044AssocSharesObjWrap) []api.V0044AssocSharesObjWrap {
	if i := slices.IndexFunc(rows, func(s api.V0044AssocSharesObjWrap) bool { return s.Id == row.Id }); i >= 0 {
		rows[i] = row
		return rows
	}
	return append(rows, row)
}

// listShares ignores the filters, as Slurm does.
func (c *Cluster) listShares(*request) response {
	tree := shareTree{}
	for _, a := range c.allAssociations() {
		if deref(a.Cluster) == clusterName {
			tree[shareParent(a)] = append(tree[shareParent(a)], a)
		}
	}
	rows := tree.appendRows([]api.V0044AssocSharesObjWrap{}, "", 0, 0)
	for _, row := range c.nodes.shares {
		rows = putShare(rows, row)
	}
	return ok(payload{"shares": api.V0044SharesRespMsg{Shares: rows}})
}

// shareTree holds associations by the account above them. The account root is under "".
type shareTree map[string][]*api.V0044Assoc

func shareParent(a *api.V0044Assoc) string {
	if deref(a.User) != "" {
		return deref(a.Account)
	}
	return deref(a.ParentAccount)
}

func rawShares(a *api.V0044Assoc) int64 { return *cmp.Or(a.SharesRaw, new(int64(1))) }

// level returns the sum of the shares that compete under an account. An account that uses its parent's puts its own children in.
func (t shareTree) level(account string) (sum int64) {
	for _, a := range t[account] {
		if rawShares(a) != sharesOfParent {
			sum += rawShares(a)
		} else if deref(a.User) == "" {
			sum += t.level(deref(a.Account))
		}
	}
	return sum
}

// appendRows adds what is under an account, depth first and users before accounts.
// level is the sum that they compete with, and inherited the account's own part.
func (t shareTree) appendRows(rows []api.V0044AssocSharesObjWrap, account string, level int64, inherited float64) []api.V0044AssocSharesObjWrap {
	slices.SortStableFunc(t[account], func(a, b *api.V0044Assoc) int { return slices.Compare(shareRank(a), shareRank(b)) })
	for _, a := range t[account] {
		part, below := inherited, level
		if rawShares(a) != sharesOfParent {
			part = float64(rawShares(a)) / float64(max(level, 1))
		}
		rows = append(rows, newShare(a, part))
		if deref(a.User) != "" {
			continue
		}
		if rawShares(a) != sharesOfParent {
			below = t.level(deref(a.Account))
		}
		rows = t.appendRows(rows, deref(a.Account), below, part)
	}
	return rows
}

func shareRank(a *api.V0044Assoc) []string {
	if deref(a.User) != "" {
		return []string{"", *a.User}
	}
	return []string{deref(a.Account)}
}

// newShare returns the row of an association that has used nothing.
func newShare(a *api.V0044Assoc, part float64) api.V0044AssocSharesObjWrap {
	row := api.V0044AssocSharesObjWrap{
		Id: deref(a.Id), Cluster: clusterName, Name: cmp.Or(deref(a.User), deref(a.Account)), Parent: shareParent(a), Partition: deref(a.Partition),
		Type: []api.V0044AssocSharesObjWrapType{"ASSOCIATION"}, Shares: api.Uint32(rawShares(a)), SharesNormalized: api.Float64(part),
		EffectiveUsage: api.Float64(0), UsageNormalized: api.Float64(0),
		Fairshare: api.V0044AssocSharesObjWrap_Fairshare{Factor: api.Float64(0), Level: api.Float64(math.MaxUint64)},
	}
	switch {
	case deref(a.User) != "":
		row.Type[0], row.Fairshare.Factor = "USER", api.Float64(1)
	case row.Parent == "":
		row.Shares, row.SharesNormalized, row.EffectiveUsage = api.V0044Uint32NoValStruct{}, api.Float64(1.0/(math.MaxUint32-1)), api.Float64(1)
		row.UsageNormalized, row.Fairshare.Level = api.V0044Float64NoValStruct{}, api.V0044Float64NoValStruct{}
	}
	return row
}
