package fake

import (
	"net/http"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
)

func init() {
	on("POST slurmdb/associations", whileAnyQos(withBody((*Cluster).postAssociations)))
	on("POST slurmdb/accounts_association", withBody(func(c *Cluster, r *request, body *api.V0044OpenapiAccountsAddCondResp) response {
		cond := body.AssociationCondition
		return c.addAssociations(r, "added_accounts", api.V0044UsersAddCond{
			Clusters: cond.Clusters, Accounts: cond.Accounts, Users: []string{""}, Association: cond.Association,
		})
	}))
	on("POST slurmdb/users_association", withBody(func(c *Cluster, r *request, body *api.V0044OpenapiUsersAddCondResp) response {
		return c.addAssociations(r, "added_users", body.AssociationCondition)
	}))
}

var noAccessToDefaultQos = refusal(7011, "This request would make it so some associations would not have access to their default qos", "")

// addAssociations adds every combination that cond names and that does not exist yet.
func (c *Cluster) addAssociations(r *request, replyKey string, cond api.V0044UsersAddCond) response {
	settings := accounting.FromRecSet(&cond.Association)
	if failed := c.readSettings(settings); failed != nil {
		return *failed
	}
	rows, failed := c.db.combinations(cond, settings)
	if failed != nil {
		return *failed
	}
	for _, row := range rows {
		// Slurm checks only a user's default QoS.
		if !c.manages(r, row.parent) {
			return accessDenied
		} else if row.isUser() && accounting.CheckDefaultQos(row.inForce()) != nil {
			return noAccessToDefaultQos
		}
	}
	for _, row := range rows {
		c.db.insert(row.V0044Assoc, row.parent)
	}
	if len(rows) == 0 {
		return notModified
	}
	return ok(payload{replyKey: " Associations =\n"})
}

// combinations returns rows that know their parent, but are in no tree yet.
func (db *accountTables) combinations(cond api.V0044UsersAddCond, settings *api.V0044Assoc) (rows []*assocRow, failed *response) {
	if len(cond.Clusters) == 0 {
		for _, cluster := range db.clusters {
			cond.Clusters = append(cond.Clusters, cluster.name)
		}
	}
	if len(cond.Partitions) == 0 {
		cond.Partitions = []string{""}
	}
	for _, cluster := range cond.Clusters {
		if db.cluster(cluster) == nil {
			return nil, new(failure(http.StatusInternalServerError, 7104, "Invalid cluster name", "unknown cluster "+cluster))
		}
		for _, account := range cond.Accounts {
			for _, user := range cond.Users {
				for _, partition := range cond.Partitions {
					a := accounting.NewAssociation(cluster, account, user, partition)
					field.Merge(a, settings.DeepCopy())
					if parent := db.parentOf(a); parent == nil && user == "" {
						return nil, new(refusal(2046, "Invalid parent account specified", "unknown parent"))
					} else if parent != nil && db.assocs[keyOfAssoc(a)] == nil {
						rows = append(rows, &assocRow{V0044Assoc: a, parent: parent})
					}
				}
			}
		}
	}
	return rows, nil
}

func (db *accountTables) parentOf(a *api.V0044Assoc) *assocRow {
	return db.accountAssoc(deref(a.Cluster), accounting.ParentName(a))
}

// readSettings rewrites the QoS, TRES and limits of a request as the database keeps them.
func (c *Cluster) readSettings(sent *api.V0044Assoc) *response {
	names := make([]*string, 0, len(sent.Qos)+1)
	for i := range sent.Qos {
		names = append(names, &sent.Qos[i])
	}
	if deref(sent.Default.Qos) != "" {
		names = append(names, sent.Default.Qos)
	}
	for _, name := range names {
		q := c.qos.byIDOrName(retype(*name))
		if q == nil {
			return new(refusal(2066, "Invalid qos specification", "Unable to resolve QOS: "+*name))
		}
		*name = *q.Name
	}
	// So a list that is left out is emptied.
	for _, list := range field.All[api.V0044TresList](sent) {
		*list.Value = c.mergeTres(nil, *list.Value)
	}
	storeLimits(sent)
	return nil
}

// postAssociations updates associations, and adds those of users. Unlike Slurm, it keeps the items before one that fails.
func (c *Cluster) postAssociations(r *request, body *api.V0044OpenapiAssocsResp) response {
	for i := range body.Associations {
		sent := &body.Associations[i]
		if failed := c.readSettings(sent); failed != nil {
			return *failed
		}
		row, parent := c.db.assocs[keyOfAssoc(sent)], c.db.parentOf(sent)
		if row == nil && (parent == nil || deref(sent.User) == "") {
			continue // with a 200
		}
		if row != nil {
			parent = row.parent
		}
		if !c.manages(r, parent) {
			return accessDenied
		}
		if row == nil {
			row = c.db.insert(accounting.NewAssociation(*parent.Cluster, *sent.Account, *sent.User, deref(sent.Partition)), parent)
		} else if sent.Qos == nil {
			sent.Qos = slices.Clone(row.inForce().Qos) // Slurm pins the inherited list
		}
		if !c.db.patch(row, sent) {
			return noAccessToDefaultQos
		}
	}
	return ok(nil)
}

// patch applies sent, unless a default QoS would be out of reach.
func (db *accountTables) patch(row *assocRow, sent *api.V0044Assoc) (allowed bool) {
	before, oldParent, parent := row.V0044Assoc, row.parent, row.parent
	if deref(sent.ParentAccount) != "" && !row.isUser() {
		if parent = db.accountAssoc(*row.Cluster, *sent.ParentAccount); parent == nil || accounting.Within(parent.V0044Assoc, before) {
			return true // with a 200, and nothing done
		}
	}
	settings := api.V0044Assoc{Default: sent.Default, Max: sent.Max, Min: sent.Min, Priority: sent.Priority, SharesRaw: sent.SharesRaw}
	if len(sent.Qos) > 0 {
		settings.Qos = sent.Qos
	}
	row.V0044Assoc, row.parent = new(*before), parent
	field.Merge(row.V0044Assoc, &settings)
	// Slurm does not look into the accounts below.
	affected := append([]*assocRow{row}, row.users...)
	allowed = !slices.ContainsFunc(affected, func(r *assocRow) bool { return accounting.CheckDefaultQos(r.inForce()) != nil })
	if row.parent = oldParent; !allowed {
		row.V0044Assoc = before
		return false
	}
	if parent != oldParent {
		row.moveUnder(parent)
	}
	if deref(sent.IsDefault) && row.isUser() {
		db.user(*row.User).makeDefault(row)
	}
	return true
}
