package client

import "github.com/slurmclient/slurm-client/types"

var jobStateKind = &resource[types.V0044JobState, *types.V0044JobState, none, none]{}
