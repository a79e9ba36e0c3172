package client

import "github.com/slurmclient/slurm-client/types"

var reservationKind = &resource[types.V0044Reservation, *types.V0044Reservation, none, none]{}
