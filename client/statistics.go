package client

import "github.com/slurmclient/slurm-client/types"

var statisticsKind = &resource[types.V0044Statistics, *types.V0044Statistics, none, none]{}
