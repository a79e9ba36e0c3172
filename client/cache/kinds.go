package cache

const (
	jobKind      = "Job"
	jobStateKind = "JobState"
)

// traits says where a kind departs from the usual way to cache it.
type traits struct {
	// uncached kinds are a history, a measurement, or have no list.
	uncached bool
	// independent kinds have objects whose Create or Update changes no other of the kind.
	independent bool
	// accounting kinds are slurmdbd's; the others are the controller's.
	accounting bool
}

var kinds = map[string]traits{
	"ControllerPing":     {uncached: true},
	"NodeResourceLayout": {uncached: true},
	"Statistics":         {uncached: true},

	"Node":        {independent: true},
	"Reservation": {independent: true},

	"Account":     {accounting: true},
	"Association": {accounting: true},
	"Cluster":     {accounting: true},
	"JobRecord":   {accounting: true, uncached: true},
	"Qos":         {accounting: true, independent: true},
	"Tres":        {accounting: true},
	"User":        {accounting: true},
	"WCKey":       {accounting: true},
}

// reach is the kinds that a write may change by the time it returns. What one
// daemon passes on to the other, and what the scheduler does next, comes later.
type reach func(*store) bool

func allAccounting(s *store) bool { return s.accounting }
func allController(s *store) bool { return !s.accounting }
func onlyJobs(s *store) bool      { return s.kind == jobKind || s.kind == jobStateKind }

func reachOf(kind string) reach {
	switch {
	case kind == jobKind:
		return onlyJobs
	case kinds[kind].accounting:
		return allAccounting
	}
	return allController
}
