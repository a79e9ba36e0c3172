package fake

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

func init() {
	onNew(func(c *Cluster) {
		for _, user := range []string{"", "root"} {
			c.db.assocs = append(c.db.assocs, api.V0044Assoc{
				Id: new(int64(len(c.db.assocs) + 1)), Cluster: new(clusterName), Account: new("root"), User: &user,
				Partition: new(""), Qos: []string{"normal"},
			})
		}
	})
	on("GET slurmdb/associations", whileAnyQos(func(c *Cluster, _ *request) response { return found("associations", c.db.assocs) }))
}

func (c *Cluster) dropQosFromAssociations(name string) {
	for i := range c.db.assocs {
		c.db.assocs[i].Qos = slices.DeleteFunc(c.db.assocs[i].Qos, func(q string) bool { return q == name })
	}
}

// accountTables holds clusters, accounts, users, associations and wckeys.
type accountTables struct{ assocs []api.V0044Assoc }

// isAdmin reports whether a request may do what only administrators may.
func (c *Cluster) isAdmin(r *request) bool { return r.user == "root" }

// jobAssociation returns the account, QoS and association id that a job of user gets when it asks for account and qos.
func (c *Cluster) jobAssociation(user, account, partition, qos string) (gotAccount, gotQos string, id int64) {
	if qos == "" {
		qos = "normal"
	}
	if user == "root" {
		return "root", qos, 2
	}
	return account, qos, 0
}
