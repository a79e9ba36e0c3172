package client

import "github.com/slurmclient/slurm-client/types"

var partitionKind = &resource[types.V0044Partition, *types.V0044Partition, none, none]{}
