package client

import "github.com/slurmclient/slurm-client/types"

var shareKind = &resource[types.V0044Share, *types.V0044Share, none, none]{}
