package fake

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
)

func init() {
	onNew(func(c *Cluster) {
		db := &c.db
		db.accounts, db.users, db.assocs = map[string]*accountRow{}, map[string]*userRow{}, map[assocKey]*assocRow{}
		db.ensureAccount(accounting.Root).description = accounting.RootDescription
		db.ensureUser(accounting.Root).level = api.V0044UserAdministratorLevelAdministrator
		db.ensureCluster(clusterName)
	})
}

// accountTables holds clusters, accounts, users, associations and wckeys. The maps' keys are in lower case.
type accountTables struct {
	clusters []*clusterRow
	accounts map[string]*accountRow
	users    map[string]*userRow
	assocs   map[assocKey]*assocRow
}

type assocKey struct{ cluster, account, user, partition string }

func newAssocKey(cluster, account, user, partition string) assocKey {
	return assocKey{strings.ToLower(cluster), strings.ToLower(account), strings.ToLower(user), strings.ToLower(partition)}
}

func keyOfAssoc(a *api.V0044Assoc) assocKey {
	return newAssocKey(deref(a.Cluster), deref(a.Account), deref(a.User), deref(a.Partition))
}

// assocRow is an association with its own settings, in its cluster's tree.
type assocRow struct {
	*api.V0044Assoc
	parent *assocRow
	// accounts and users are the children.
	accounts, users []*assocRow
}

func (row *assocRow) isUser() bool { return *row.User != "" }

// siblings returns the list of the parent's that holds the row.
func (row *assocRow) siblings() *[]*assocRow {
	if row.isUser() {
		return &row.parent.users
	}
	return &row.parent.accounts
}

// subtree appends the row and all below it.
func (row *assocRow) subtree(rows []*assocRow) []*assocRow {
	rows = append(append(rows, row), row.users...)
	for _, child := range row.accounts {
		rows = child.subtree(rows)
	}
	return rows
}

func (row *assocRow) inForce() *api.V0044Assoc {
	if row.parent == nil {
		return row.V0044Assoc
	}
	return accounting.InForce(row.V0044Assoc, row.parent.inForce())
}

func (row *assocRow) moveUnder(parent *assocRow) {
	if row.parent != nil {
		*row.siblings() = without(*row.siblings(), row)
	}
	row.parent = parent
	*row.siblings() = append(*row.siblings(), row)
	if !row.isUser() {
		row.ParentAccount = parent.Account
	}
	for _, r := range row.subtree(nil) {
		r.Lineage = new(accounting.Lineage(*r.parent.Lineage, r.V0044Assoc))
	}
}

func (row *assocRow) short() api.V0044AssocShort {
	return api.V0044AssocShort{Id: row.Id, Cluster: row.Cluster, Account: row.Account, User: row.User, Partition: row.Partition}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

// sortedValues returns a table's rows in the order of their names.
func sortedValues[T any](table map[string]T) []T {
	rows := make([]T, 0, len(table))
	for _, name := range slices.Sorted(maps.Keys(table)) {
		rows = append(rows, table[name])
	}
	return rows
}

// sortAssocs puts rows in Slurm's order: by cluster, then parents before their children.
func sortAssocs(rows []*assocRow) []*assocRow {
	slices.SortFunc(rows, func(a, b *assocRow) int {
		return cmp.Or(strings.Compare(*a.Cluster, *b.Cluster), strings.Compare(*a.Lineage, *b.Lineage))
	})
	return rows
}

// accountAssoc returns an account's own association in a cluster, or nil.
func (db *accountTables) accountAssoc(cluster, account string) *assocRow {
	return db.assocs[newAssocKey(cluster, account, "", "")]
}

// accountAssocs returns an account's own association in each cluster.
func (db *accountTables) accountAssocs(account string) (rows []*assocRow) {
	for _, cluster := range db.clusters {
		if row := db.accountAssoc(cluster.name, account); row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

func (db *accountTables) allAssocs() (rows []*assocRow) {
	for _, cluster := range db.clusters {
		if root := db.accountAssoc(cluster.name, accounting.Root); root != nil {
			rows = root.subtree(rows)
		}
	}
	return rows
}

// insert adds a under parent, with the records of its account and user. A user's first association is the default.
func (db *accountTables) insert(a *api.V0044Assoc, parent *assocRow) *assocRow {
	cluster := db.cluster(*a.Cluster)
	cluster.lastAssocID++
	a.Id, a.IsDefault = new(cluster.lastAssocID), new(false)
	row := &assocRow{V0044Assoc: a}
	db.assocs[keyOfAssoc(a)] = row
	db.ensureAccount(*a.Account)
	if row.isUser() {
		user := db.ensureUser(*a.User)
		*a.IsDefault = user.defaultAssoc(*a.Cluster) == nil
		user.assocs = append(user.assocs, row)
	}
	if parent == nil {
		a.Lineage = new("/")
	} else {
		row.moveUnder(parent)
	}
	return row
}

func (db *accountTables) remove(rows []*assocRow) {
	for _, row := range rows {
		delete(db.assocs, keyOfAssoc(row.V0044Assoc))
		if user := db.user(*row.User); user != nil {
			user.assocs = without(user.assocs, row)
		}
		// Whole subtrees go, so only the top one's parent needs mending.
		if row.parent != nil && db.assocs[keyOfAssoc(row.parent.V0044Assoc)] != nil {
			*row.siblings() = without(*row.siblings(), row)
		}
	}
}

// allAssociations returns the associations of this cluster with their own settings, parents first. Callers must not change them.
func (c *Cluster) allAssociations() []*api.V0044Assoc {
	var all []*api.V0044Assoc
	if root := c.db.accountAssoc(clusterName, accounting.Root); root != nil {
		for _, row := range sortAssocs(root.subtree(nil)) {
			all = append(all, row.V0044Assoc)
		}
	}
	return all
}

// dropQosFromAssociations leaves a default QoS dangling, as Slurm does.
func (c *Cluster) dropQosFromAssociations(name string) {
	for _, row := range c.db.assocs {
		row.Qos = slices.DeleteFunc(row.Qos, func(q string) bool { return strings.EqualFold(q, name) })
		if strings.EqualFold(*row.Default.Qos, name) {
			row.Default.Qos = new("Unknown")
		}
	}
}

// jobAssociation returns the account, QoS and association id that a job of user gets when it asks for account and qos.
// The site enforces no association: a job falls back on its user's default, and runs even without one.
func (c *Cluster) jobAssociation(user, account, partition, qos string) (gotAccount, gotQos string, id int64) {
	find := func(account string) *assocRow {
		return cmp.Or(c.db.assocs[newAssocKey(clusterName, account, user, partition)], c.db.assocs[newAssocKey(clusterName, account, user, "")])
	}
	row := find(account)
	if u := c.db.user(user); row == nil && u != nil {
		if fallback := u.defaultAssoc(clusterName); fallback != nil {
			row = find(*fallback.Account)
		}
	}
	if row != nil {
		account, id = *row.Account, *row.Id
	}
	if row = cmp.Or(row, c.db.accountAssoc(clusterName, accounting.Root)); qos == "" && row != nil {
		limits := row.inForce()
		if qos = *limits.Default.Qos; qos == "" && len(limits.Qos) == 1 {
			qos = limits.Qos[0]
		}
	}
	return account, cmp.Or(qos, "normal"), id
}
