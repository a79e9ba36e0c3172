package cache

const (
	jobKind      = "Job"
	jobStateKind = "JobState"
)

// traits says where a kind departs from the usual way to cache it.
type traits struct {
	// uncached kinds are a history, a measurement, or have no list.
	uncached bool
	// unconditional kinds change in ways that update_time does not report.
	unconditional bool
	// independent kinds have objects whose Create or Update changes no other of the kind.
	independent bool
}

var kinds = map[string]traits{
	"ControllerPing":     {uncached: true},
	"JobRecord":          {uncached: true},
	"NodeResourceLayout": {uncached: true},
	"Statistics":         {uncached: true},

	// Deleting a partition changes its nodes, yet Slurm calls them unchanged.
	"Node":        {unconditional: true, independent: true},
	"Qos":         {independent: true},
	"Reservation": {independent: true},
}
