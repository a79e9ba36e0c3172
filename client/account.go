package client

import "github.com/slurmclient/slurm-client/types"

var accountKind = &resource[types.V0044Account, *types.V0044Account, none, none]{}
