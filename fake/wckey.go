package fake

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onAdd(func(c *Cluster, w *types.V0044WCKey) error {
		if deref(w.User) == "" || deref(w.Name) == "" {
			return errors.New("it needs a user and a name")
		}
		c.db.ensureUser(*w.User).ensureWCKey(c.db.ensureCluster(cmp.Or(deref(w.Cluster), clusterName)), *w.Name)
		return nil
	})
	on("GET slurmdb/wckeys", forOperators((*Cluster).getWCKeys))
	on("POST slurmdb/wckeys", forOperators(withBody((*Cluster).postWCKeys)))
	on("DELETE slurmdb/wckey/{}", forOperators((*Cluster).deleteWCKey))
}

func forOperators(h handler) handler {
	return func(c *Cluster, r *request) response {
		if !c.isOperator(r) {
			return accessDenied
		}
		return h(c, r)
	}
}

// wckeyRow is one of a user's wckeys.
type wckeyRow struct {
	id        int64
	cluster   *clusterRow
	name      string
	isDefault bool
}

// ensureWCKey adds a wckey if need be. It is the default if the user has none in that cluster.
func (u *userRow) ensureWCKey(cluster *clusterRow, name string) {
	if slices.ContainsFunc(u.wckeys, func(w *wckeyRow) bool { return w.cluster == cluster && strings.EqualFold(w.name, name) }) {
		return
	}
	cluster.lastWCKeyID++
	hasDefault := slices.ContainsFunc(u.wckeys, func(w *wckeyRow) bool { return w.cluster == cluster && w.isDefault })
	u.wckeys = append(u.wckeys, &wckeyRow{cluster.lastWCKeyID, cluster, name, !hasDefault})
	slices.SortFunc(u.wckeys, func(a, b *wckeyRow) int {
		return cmp.Or(strings.Compare(a.cluster.name, b.cluster.name), strings.Compare(strings.ToLower(a.name), strings.ToLower(b.name)))
	})
}

func (w *wckeyRow) show(user *userRow) api.V0044Wckey {
	return api.V0044Wckey{
		Id: &w.id, Cluster: &w.cluster.name, User: &user.name, Name: &w.name,
		Accounting: api.V0044AccountingList{}, Flags: []api.V0044WckeyFlags{},
	}
}

func showUserWCKeys(u *api.V0044User, user *userRow) {
	for _, w := range user.wckeys {
		u.Wckeys = append(u.Wckeys, w.show(user))
		if w.isDefault && *u.Default.Wckey == "" {
			u.Default.Wckey = &w.name
		}
	}
}

func (c *Cluster) getWCKeys(r *request) response {
	cluster, userName, name := filterAllows(r.query, "cluster"), filterAllows(r.query, "user"), filterAllows(r.query, "name")
	var items []api.V0044Wckey
	for _, user := range sortedValues(c.db.users) {
		for _, w := range user.wckeys {
			if cluster(w.cluster.name) && userName(user.name) && name(w.name) {
				items = append(items, w.show(user))
			}
		}
	}
	return found("wckeys", items)
}

func (c *Cluster) postWCKeys(_ *request, body *api.V0044OpenapiWckeyResp) response {
	for _, sent := range body.Wckeys {
		if cluster, user := c.db.cluster(deref(sent.Cluster)), c.db.user(deref(sent.User)); cluster != nil && user != nil {
			user.ensureWCKey(cluster, deref(sent.Name))
		}
	}
	return ok(nil)
}

// deleteWCKey takes the name from every user, in every cluster.
func (c *Cluster) deleteWCKey(r *request) response {
	return found("deleted_wckeys", c.db.removeWCKeys(func(w *wckeyRow) bool { return strings.EqualFold(w.name, r.name) }))
}

func (db *accountTables) removeWCKeys(matches func(*wckeyRow) bool) (removed []string) {
	for _, user := range db.users {
		user.wckeys = slices.DeleteFunc(user.wckeys, func(w *wckeyRow) bool {
			if matches(w) {
				removed = append(removed, "C = "+w.cluster.name+" W = "+w.name+" U = "+user.name)
			}
			return matches(w)
		})
	}
	slices.Sort(removed)
	return removed
}
