package client

import "github.com/slurmclient/slurm-client/types"

var associationKind = &resource[types.V0044Association, *types.V0044Association, none, none]{}
