package client

import "github.com/slurmclient/slurm-client/types"

var wckeyKind = &resource[types.V0044WCKey, *types.V0044WCKey, none, none]{}
