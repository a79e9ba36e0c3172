package fake

import (
	"cmp"
	"errors"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/types"
)

func init() { onAdd((*Cluster).addAssociation) }

// addAssociation makes up whatever the association refers to, so that objects can come in any order.
func (c *Cluster) addAssociation(obj *types.V0044Association) error {
	sent := &obj.V0044Assoc
	sent.Cluster = new(cmp.Or(deref(sent.Cluster), clusterName))
	if err := accounting.CheckAssociationKey(sent); err != nil {
		return err
	}
	row := c.db.ensureAssoc(*sent.Cluster, *sent.Account, deref(sent.User), deref(sent.Partition))
	if row.parent != nil {
		parent := c.db.ensureAssoc(*row.Cluster, accounting.ParentName(sent), "", "")
		if accounting.Within(parent.V0044Assoc, row.V0044Assoc) {
			return errors.New("its parent is itself, or lies below it")
		}
		if parent != row.parent {
			row.moveUnder(parent)
		}
	}
	a := accounting.NewAssociation(*row.Cluster, *row.Account, *row.User, *row.Partition)
	if row.parent == nil {
		a.Qos = row.Qos
	}
	if !row.isUser() && c.db.account(*row.Account).usersAreCoords {
		a.Flags = append(a.Flags, api.V0044AssocFlagsUsersAreCoords)
	}
	field.Merge(a, sent)
	a.Cluster, a.Id, a.Lineage, a.ParentAccount, a.IsDefault = row.Cluster, row.Id, row.Lineage, row.ParentAccount, row.IsDefault
	c.provideFor(a)
	row.V0044Assoc = a
	if row.isUser() {
		c.addUnixUser(*a.User)
		if deref(sent.IsDefault) {
			c.db.user(*a.User).makeDefault(row)
		}
	}
	return nil
}

// provideFor makes the QoS and the TRES that a names exist.
func (c *Cluster) provideFor(a *api.V0044Assoc) {
	for _, name := range append([]string{*a.Default.Qos}, a.Qos...) {
		if name != "" && c.qos.byName(name) == nil {
			c.qos.store(c.qos.blank(name))
		}
	}
	for _, list := range field.All[api.V0044TresList](a) {
		for i, tres := range *list.Value {
			c.trackTres(tres.Key())
			(*list.Value)[i].Id = nil
		}
		*list.Value = c.mergeTres(nil, *list.Value)
	}
}

// ensureAssoc returns an association, which it adds if need be, with its account's under root.
func (db *accountTables) ensureAssoc(cluster, account, user, partition string) *assocRow {
	cluster = db.ensureCluster(cluster).name
	if row := db.assocs[newAssocKey(cluster, account, user, partition)]; row != nil {
		return row
	}
	a := accounting.NewAssociation(cluster, account, user, partition)
	if accounting.IsRoot(a) {
		return db.insert(a, nil)
	}
	return db.insert(a, db.ensureAssoc(cluster, accounting.ParentName(a), "", ""))
}
