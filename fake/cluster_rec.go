package fake

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onAdd(func(c *Cluster, obj *types.V0044Cluster) error {
		if deref(obj.Name) == "" {
			return errors.New("it has no name")
		}
		c.db.ensureCluster(*obj.Name).added = obj.V0044ClusterRec
		return nil
	})
	on("GET slurmdb/clusters", func(c *Cluster, _ *request) response { return c.showClusters(c.db.clusters) })
	on("GET slurmdb/cluster/{}", func(c *Cluster, r *request) response { return c.showClusters(oneOrNone(c.db.cluster(r.name))) })
	on("POST slurmdb/clusters", withBody((*Cluster).postClusters))
	on("DELETE slurmdb/cluster/{}", (*Cluster).deleteCluster)
}

// clusterRow is accounting's record of a cluster. Each cluster counts its own ids.
type clusterRow struct {
	name                     string
	root                     *assocRow
	lastAssocID, lastWCKeyID int64
	// added is what Cluster.Add was given.
	added api.V0044ClusterRec
}

func (db *accountTables) cluster(name string) *clusterRow {
	if i := slices.IndexFunc(db.clusters, func(row *clusterRow) bool { return strings.EqualFold(row.name, name) }); i >= 0 {
		return db.clusters[i]
	}
	return nil
}

// ensureCluster returns a cluster, which it adds if need be, with root's two associations.
func (db *accountTables) ensureCluster(name string) *clusterRow {
	if row := db.cluster(name); row != nil {
		return row
	}
	row := &clusterRow{name: name}
	db.clusters = append(db.clusters, row)
	slices.SortFunc(db.clusters, func(a, b *clusterRow) int { return strings.Compare(a.name, b.name) })
	row.root = db.ensureAssoc(name, accounting.Root, "", "")
	row.root.Qos = []string{"normal"}
	db.ensureAssoc(name, accounting.Root, accounting.Root, "")
	return row
}

func (c *Cluster) showClusters(rows []*clusterRow) response {
	items := make([]api.V0044ClusterRec, len(rows))
	for i, row := range rows {
		rec := &items[i]
		*rec = api.V0044ClusterRec{
			Controller: api.V0044ClusterRec_Controller{Host: new(""), Port: new(int64(0))}, RpcVersion: new(int64(0)),
			Nodes: new(""), SelectPlugin: new(""), Flags: []api.V0044ClusterRecFlags{}, Tres: api.V0044TresList{}, //nolint:staticcheck // Slurm still sends SelectPlugin
		}
		if row.name == clusterName {
			c.showRegistration(rec)
		}
		field.Merge(rec, &row.added)
		rec.Name, rec.Associations.Root = &row.name, row.root.short()
	}
	return found("clusters", items)
}

// showRegistration fills in what the controller reports to accounting.
func (c *Cluster) showRegistration(rec *api.V0044ClusterRec) {
	rec.Controller = api.V0044ClusterRec_Controller{Host: new("127.0.0.1"), Port: new(int64(6817))}
	rec.RpcVersion, rec.Flags = new(int64(11520)), []api.V0044ClusterRecFlags{"REGISTERING", "MULTIPLE_SLURMD"}
	var names []string
	counts := map[string]int64{}
	for _, node := range c.allNodes() {
		names = append(names, node.Name)
		counts["node"]++
		counts["cpu"] += node.Cpus
		counts["billing"] += node.Cpus
		counts["mem"] += node.RealMemory
		if strings.HasPrefix(node.Gres, "gpu:") {
			gpus, _ := strconv.ParseInt(node.Gres[strings.LastIndexByte(node.Gres, ':')+1:], 10, 64)
			counts["gres/gpu"] += gpus
		}
	}
	slices.Sort(names)
	*rec.Nodes, _ = hostlist.Compress(names)
	for _, tres := range c.tres {
		if tres.Count = new(counts[tres.Key()]); tres.Key() != "dynamic_offset" {
			rec.Tres = append(rec.Tres, tres)
		}
	}
}

func (c *Cluster) postClusters(r *request, body *api.V0044OpenapiClustersResp) response {
	if !c.isAdmin(r) {
		return accessDenied
	}
	for _, sent := range body.Clusters {
		if name := deref(sent.Name); name != "" && c.db.cluster(name) == nil {
			// slurmrestd leaves this at 0, where a controller's registration leaves it unset.
			c.db.ensureCluster(name).root.Priority = api.Uint32(0)
		}
	}
	return ok(nil)
}

func (c *Cluster) deleteCluster(r *request) response {
	row := c.db.cluster(r.name)
	switch {
	case !c.isAdmin(r):
		return accessDenied
	case row == nil:
		return notModified
	}
	assocs := row.root.subtree(nil)
	if refused := c.checkRemoval(assocs); refused != nil {
		return *refused
	}
	c.db.remove(assocs)
	c.db.removeWCKeys(func(w *wckeyRow) bool { return w.cluster == row })
	c.db.clusters = without(c.db.clusters, row)
	return ok(payload{"deleted_clusters": []string{row.name}})
}
