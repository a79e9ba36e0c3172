package slurmerr

import "github.com/slurmclient/slurm-client/types"

// Warning is something that Slurm remarked on while it served a call.
type Warning struct {
	// Verb, Kind and Key name the call, as in Error.
	Verb, Kind string
	Key        types.ObjectKey
	// Description is the remark, and Source the part of Slurm or of the request that caused it.
	Description, Source string
}
