package client

import "github.com/slurmclient/slurm-client/types"

var jobKind = &resource[types.V0044Job, *types.V0044Job, none, none]{}
