package client

import "github.com/slurmclient/slurm-client/types"

var nodeKind = &resource[types.V0044Node, *types.V0044Node, none, none]{}
