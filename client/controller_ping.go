package client

import "github.com/slurmclient/slurm-client/types"

var controllerPingKind = &resource[types.V0044ControllerPing, *types.V0044ControllerPing, none, none]{}
