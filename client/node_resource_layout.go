package client

import "github.com/slurmclient/slurm-client/types"

var nodeResourceLayoutKind = &resource[types.V0044NodeResourceLayout, *types.V0044NodeResourceLayout, none, none]{}
