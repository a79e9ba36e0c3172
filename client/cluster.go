package client

import "github.com/slurmclient/slurm-client/types"

var clusterKind = &resource[types.V0044Cluster, *types.V0044Cluster, none, none]{}
