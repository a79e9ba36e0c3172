package fake

import api "github.com/slurmclient/slurm-client/api/v0044"

type reservationTable struct{}

// reservation returns the reservation with exactly this name, or nil.
func (c *Cluster) reservation(name string) *api.V0044ReservationInfo { return nil }
