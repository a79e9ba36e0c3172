package fake

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
)

func init() {
	on("GET slurmdb/associations", whileAnyQos((*Cluster).getAssociations))
	on("DELETE slurmdb/association", func(c *Cluster, r *request) response { return c.deleteAssociations(r, true) })
	on("DELETE slurmdb/associations", func(c *Cluster, r *request) response { return c.deleteAssociations(r, false) })
}

// filterNames returns the names in a filter of accounting's. None means no filter.
func filterNames(query url.Values, key string) []string {
	if len(query[key]) > 1 {
		return query[key]
	}
	return strings.FieldsFunc(query.Get(key), func(r rune) bool { return r == ',' })
}

// filterAllows returns the test that a filter puts to a name.
func filterAllows(query url.Values, key string) func(string) bool {
	names := filterNames(query, key)
	return func(name string) bool {
		return len(names) == 0 || slices.ContainsFunc(names, func(n string) bool {
			// A cluster's name picks a table, so its letter case matters.
			return n == name || key != "cluster" && strings.EqualFold(n, name)
		})
	}
}

const withSubAccounts = "Include sub acct information"

func isOn(query url.Values, key string) bool { return retype(query.Get(key)) == "true" }

func (db *accountTables) query(query url.Values) []*assocRow {
	cluster, account, user := filterAllows(query, "cluster"), filterAllows(query, "account"), filterAllows(query, "user")
	partition, parent, id := filterAllows(query, "partition"), filterAllows(query, "parent_account"), filterAllows(query, "id")
	if name := query.Get("account"); name != "" && isOn(query, withSubAccounts) {
		below := accounting.Like("%/" + name + "/%")
		return sortAssocs(slices.DeleteFunc(db.allAssocs(), func(row *assocRow) bool { return !cluster(*row.Cluster) || !below(*row.Lineage) }))
	}
	everyUser := query.Has("user") && len(filterNames(query, "user")) == 0
	return sortAssocs(slices.DeleteFunc(db.candidates(query), func(row *assocRow) bool {
		return !cluster(*row.Cluster) || !account(*row.Account) || !user(*row.User) || everyUser && !row.isUser() ||
			!partition(*row.Partition) || !parent(*row.ParentAccount) || query.Has("id") && !id(strconv.FormatInt(*row.Id, 10))
	}))
}

// candidates stands in for the database's indexes, so that a Get does not slow down as the site grows.
func (db *accountTables) candidates(query url.Values) []*assocRow {
	users, accounts := slices.Compact(slices.Clone(filterNames(query, "user"))), filterNames(query, "account")
	switch {
	case len(users) == 1 && users[0] != "":
		return slices.Clone(deref(db.user(users[0])).assocs)
	case len(accounts) != 1:
		return db.allAssocs()
	case len(users) == 1:
		return db.accountAssocs(accounts[0])
	}
	return db.accountAndUserAssocs(accounts[0])
}

func (db *accountTables) accountAndUserAssocs(account string) (rows []*assocRow) {
	for _, row := range db.accountAssocs(account) {
		rows = append(append(rows, row), row.users...)
	}
	return rows
}

func (c *Cluster) getAssociations(r *request) response {
	own := isOn(r.query, "Exclude limits from parents")
	rows := c.db.query(r.query)
	items := make([]api.V0044Assoc, len(rows))
	for i, row := range rows {
		if own {
			items[i] = *row.V0044Assoc
		} else {
			items[i] = *row.inForce()
		}
		items[i].Accounting = api.V0044AccountingList{}
	}
	return found("associations", items)
}

func (c *Cluster) deleteAssociations(r *request, onlyOne bool) response {
	tops := c.db.query(r.query)
	if slices.ContainsFunc(tops, func(row *assocRow) bool { return !c.manages(r, row.parent) }) {
		return accessDenied
	}
	rows := c.db.deletedWith(tops)
	switch refused := c.checkRemoval(rows); {
	case len(rows) == 0:
		return notModified
	case refused != nil:
		return *refused
	case onlyOne && len(rows) > 1:
		return failure(http.StatusInternalServerError, 9210, "Ambiguous modify request", "More than 1 association would have been deleted.")
	}
	var removed []string
	for _, row := range rows {
		removed = append(removed, "C = "+*row.Cluster+" A = "+*row.Account+" U = "+*row.User)
	}
	c.db.remove(rows)
	return ok(payload{"removed_associations": removed})
}

// deletedWith returns what Slurm takes along with tops, bystanders included, parents first.
func (db *accountTables) deletedWith(tops []*assocRow) (rows []*assocRow) {
	for _, top := range tops {
		candidates := top.subtree(nil)
		if accounting.Overreaches(top.V0044Assoc) {
			candidates = db.allAssocs()
		} else if top.isUser() {
			candidates = db.user(*top.User).assocs
		}
		deleted := accounting.DeletedWith(top.V0044Assoc)
		for _, row := range candidates {
			if deleted(row.V0044Assoc) {
				rows = append(rows, row)
			}
		}
	}
	return slices.Compact(sortAssocs(rows))
}

// deletedWithOwner is deletedWith for the record of an account or a user.
func (db *accountTables) deletedWithOwner(owner accounting.Owner) []*assocRow {
	deleted := owner.DeletedWith()
	return slices.DeleteFunc(db.allAssocs(), func(row *assocRow) bool { return !deleted(row.V0044Assoc) })
}

// checkRemoval refuses to remove associations that jobs run under, or that a user who stays needs as the default.
func (c *Cluster) checkRemoval(rows []*assocRow) *response {
	gone := make(map[*assocRow]bool, len(rows))
	ids := map[int64]bool{}
	for _, row := range rows {
		gone[row] = true
		if *row.Cluster == clusterName {
			ids[*row.Id] = true
		}
	}
	for _, row := range rows {
		if !*row.IsDefault {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(c.db.user(*row.User).assocs), func(other *assocRow) bool { return *other.Cluster != *row.Cluster || gone[other] })
		if len(left) > 0 && !slices.ContainsFunc(left, func(other *assocRow) bool { return *other.IsDefault }) {
			return new(refusal(7009, "You can not remove the default account of a user", "remove associations failed"))
		}
	}
	if slices.ContainsFunc(c.activeJobs(), func(j *api.V0044JobInfo) bool { return ids[j.AssociationId] }) {
		return new(refusal(7001, "Job(s) active, cancel job(s) before remove", "remove associations failed"))
	}
	return nil
}
