package client

import "github.com/slurmclient/slurm-client/types"

var licenseKind = &resource[types.V0044License, *types.V0044License, none, none]{}
