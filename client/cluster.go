package client

import (
	"context"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// ClusterInterface reads, adds and removes the clusters that accounting knows.
// Writing needs Slurm's Administrator level. There is no Update: a cluster's
// controller reports all but the name, and its limits are root's association.
type ClusterInterface interface {
	Reader[types.V0044Cluster, types.V0044ClusterList]
	// Create adds the cluster that req names, with root's associations. It ignores the other fields.
	Create(ctx context.Context, req api.V0044ClusterRec, opts ...CreateOption) (*types.V0044Cluster, error)
	// Delete removes a cluster with its associations, wckeys and job records. Without [Cascade] it
	// is [ErrConflict] if a controller ever registered, or if there is more than root's associations.
	Delete(ctx context.Context, key types.ObjectKey, opts ...DeleteOption) error
}

// Clusters returns the accessor for clusters.
func Clusters(c Client) ClusterInterface {
	return typed[types.V0044Cluster, types.V0044ClusterList, api.V0044ClusterRec, none]{c}
}

var clusterKind = &resource[types.V0044Cluster, *types.V0044Cluster, api.V0044ClusterRec, none]{
	get: getCluster,
	list: func(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Cluster, types.ListMeta, error) {
		all, err := allClusters(ctx, c)
		return all, types.ListMeta{}, err
	},
	create: func(ctx context.Context, c *restClient, key types.ObjectKey, _ *api.V0044ClusterRec, _ CreateOptions) (w written[types.V0044Cluster], err error) {
		if err := accounting.CheckClusterName(string(key)); err != nil {
			return w, err
		}
		body := api.V0044OpenapiClustersResp{Clusters: api.V0044ClusterRecList{{Name: new(string(key))}}}
		return w, reply.Check(c.api.SlurmdbV0044PostClusters(ctx, nil, body))
	},
	delete:    deleteCluster,
	createKey: func(c *api.V0044ClusterRec) types.ObjectKey { return types.ObjectKey(deref(c.Name)) },
	embedded:  func(c *types.V0044Cluster) *api.V0044ClusterRec { return &c.V0044ClusterRec },
}

type clustersReply struct {
	reply.Envelope
	Clusters []types.V0044Cluster `json:"clusters"`
}

func getCluster(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044Cluster, error) {
	return getMember(key, func(name string) ([]types.V0044Cluster, error) {
		r, err := reply.Decode[clustersReply](c.api.SlurmdbV0044GetCluster(ctx, name, nil))
		return r.Clusters, err
	}, func() ([]types.V0044Cluster, error) { return allClusters(ctx, c) })
}

func allClusters(ctx context.Context, c *restClient) ([]types.V0044Cluster, error) {
	r, err := reply.Decode[clustersReply](c.api.SlurmdbV0044GetClusters(ctx, nil))
	return r.Clusters, err
}

func deleteCluster(ctx context.Context, c *restClient, stored *types.V0044Cluster, o DeleteOptions) error {
	name := deref(stored.Name)
	if err := accounting.CheckDeletable(name); err != nil {
		return err
	}
	if !o.Cascade {
		if err := checkClusterUnused(quietly(ctx), c, stored); err != nil {
			return err
		}
	}
	r, err := reply.Decode[struct {
		reply.Envelope
		Removed []string `json:"deleted_clusters"`
	}](c.api.SlurmdbV0044DeleteCluster(ctx, name, nil))
	return removedAny(r.Removed, err)
}

func checkClusterUnused(ctx context.Context, c *restClient, cluster *types.V0044Cluster) error {
	// The host and the port go when a controller stops; the version stays.
	if deref(cluster.RpcVersion) != 0 {
		return slurmerr.New(ErrConflict, "a controller has registered as this cluster, and its job records would go too; pass Cascade")
	}
	associations, err := assocQuery{cluster: cluster.Name}.send(ctx, c)
	if err != nil {
		return err
	}
	for i := range associations {
		if a := &associations[i]; deref(a.Cluster) == *cluster.Name && !accounting.BuiltIn(&a.V0044Assoc) {
			return needsCascade("it has association %s", a.GetKey())
		}
	}
	wckeys, err := queryWCKeys(ctx, c, *cluster.Name, "", "")
	for i := range wckeys {
		if deref(wckeys[i].Cluster) == *cluster.Name {
			return needsCascade("it has wckey %s", wckeys[i].GetKey())
		}
	}
	return err
}
