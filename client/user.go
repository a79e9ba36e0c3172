package client

import "github.com/slurmclient/slurm-client/types"

var userKind = &resource[types.V0044User, *types.V0044User, none, none]{}
