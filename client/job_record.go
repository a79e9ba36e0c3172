package client

import "github.com/slurmclient/slurm-client/types"

var jobRecordKind = &resource[types.V0044JobRecord, *types.V0044JobRecord, none, none]{}
