package fake

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
)

func (c *Cluster) reservablePartition(name string) bool {
	return slices.ContainsFunc(c.partitions, func(p api.V0044PartitionInfo) bool { return p.Name == name })
}

func (c *Cluster) reservableNodes() map[string]*api.V0044Node {
	byName := map[string]*api.V0044Node{}
	for _, node := range c.allNodes() {
		byName[node.Name] = node
	}
	return byName
}

func inBitmapOrder(names []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(names), byHostOrder))
}

// reserveNodes gives a row whole nodes.
func (c *Cluster) reserveNodes(row *reservationRow, names []string) {
	row.nodes = inBitmapOrder(names)
	row.NodeList, _ = hostlist.Compress(row.nodes)
	row.NodeCount, row.CoreCount = int64(len(row.nodes)), 0
	known := c.reservableNodes()
	for _, name := range row.nodes {
		row.CoreCount += deref(known[name]).Cpus
	}
	row.sumTres()
}

func (row *reservationRow) sumTres() {
	if row.Tres = ""; row.CoreCount > 0 {
		row.Tres = api.FormatTres(append(api.V0044TresList{{Type: new("cpu"), Count: &row.CoreCount}}, row.gres...))
	}
}

// reserveNamed applies a node list: ALL, plain names, or names with a sign.
// It reports whether every node is known, and skips a plain name that is not.
func (c *Cluster) reserveNamed(row *reservationRow, list []string) (allKnown bool) {
	row.setFlag("SPEC_NODES", true)
	known := c.reservableNodes()
	if strings.EqualFold(strings.Join(list, ","), "ALL") {
		if row.HasFlag("PART_NODES") {
			maps.DeleteFunc(known, func(_ string, node *api.V0044Node) bool { return !slices.Contains(node.Partitions, row.Partition) })
		} else {
			row.setFlag("ALL_NODES", true)
		}
		c.reserveNodes(row, slices.Collect(maps.Keys(known)))
		return true
	}
	row.setFlag("ALL_NODES", false)
	row.setFlag("PART_NODES", false)
	entries, err := hostlist.Expand(strings.Join(list, ","))
	held := sets.New[string]()
	if signedNodes(list) {
		held = sets.New(row.nodes...)
	}
	allKnown = err == nil
	for _, entry := range entries {
		name := strings.TrimLeft(entry, "+-")
		if entry[0] == '-' {
			delete(held, name)
		} else if allKnown = allKnown && known[name] != nil; known[name] != nil {
			held.Insert(name)
		}
	}
	c.reserveNodes(row, held.UnsortedList())
	return allKnown
}

func signedNodes(list []string) bool {
	return len(list) > 0 && (strings.HasPrefix(list[0], "+") || strings.HasPrefix(list[0], "-"))
}

// placeReservation finds the nodes and cores of a new reservation.
func (c *Cluster) placeReservation(row *reservationRow, req *api.V0044ReservationDescMsg) resvFault {
	cores := req.CoreCount.Number
	partial := cores > 0 || len(row.gres) > 0
	switch {
	case len(req.NodeList) > 0:
		fault := cmp.Or(resvBadNode.when(!c.reserveNamed(row, req.NodeList) || len(row.nodes) == 0), c.reservationConflict(row, cores == 0))
		if fault != resvOK || !partial {
			return fault
		}
		row.Partition = cmp.Or(row.Partition, c.defaultPartition())
		return c.reserveCores(row, row.nodes, row.NodeCount, cores)
	case row.HasFlag("ANY_NODES"):
		return resvOK
	case partial:
		free, fault := c.freeForReservation(row, max(req.NodeCount.Number, 1))
		return cmp.Or(fault, c.reserveCores(row, free, req.NodeCount.Number, cores))
	case req.NodeCount.Number == 0:
		return resvBadNode
	}
	return c.resizeReservation(row, req.NodeCount.Number)
}

func (c *Cluster) changeReservedNodes(row *reservationRow, req *api.V0044ReservationDescMsg) resvFault {
	if len(req.NodeList) > 0 {
		if row.replaces() {
			return resvUnsupported
		}
		if !c.reserveNamed(row, req.NodeList) && signedNodes(req.NodeList) {
			return resvBadNode
		}
	}
	if !req.NodeCount.Set {
		return resvOK
	}
	row.setFlag("ALL_NODES", false)
	row.setFlag("PART_NODES", false)
	return c.resizeReservation(row, req.NodeCount.Number)
}

// resizeReservation gives up the first nodes, or takes free ones.
func (c *Cluster) resizeReservation(row *reservationRow, count int64) resvFault {
	more := count - int64(len(row.nodes))
	if more <= 0 {
		c.reserveNodes(row, row.nodes[-more:])
		return resvOK
	}
	free, fault := c.freeForReservation(row, more)
	if fault != resvOK || int64(len(free)) < more {
		return cmp.Or(fault, resvBusy)
	}
	c.reserveNodes(row, slices.Concat(row.nodes, free[:more]))
	return resvOK
}

// shares reports whether other reservations may hold the same nodes at the same time.
func (row *reservationRow) shares() bool { return row.HasFlag("MAINT") || row.HasFlag("OVERLAP") }

// rivals returns the other reservations that share a moment with row.
func (t *reservationTable) rivals(row *reservationRow) []*reservationRow {
	return slices.DeleteFunc(slices.Clone(t.rows), func(other *reservationRow) bool { return other.Name == row.Name || !row.meets(other) })
}

// busyForReservation returns the nodes where another's job will still run when row starts.
func (c *Cluster) busyForReservation(row *reservationRow) sets.Set[string] {
	var busy []string
	for _, job := range c.activeJobs() {
		end, limited := job.EndTime.Time()
		if slices.Contains(job.JobState, "RUNNING") && !row.namedBy(job) && !row.HasFlag("IGNORE_JOBS") && (!limited || end.After(row.Start())) {
			names, _ := hostlist.Expand(job.Nodes)
			busy = append(busy, names...)
		}
	}
	return sets.New(busy...)
}

func (c *Cluster) reservationConflict(row *reservationRow, withJobs bool) resvFault {
	mine := sets.New(row.nodes...)
	for _, rival := range c.reservations.rivals(row) {
		if !row.shares() && !rival.shares() && rival.cores == nil && mine.HasAny(rival.nodes...) {
			return resvOverlap
		}
	}
	return resvBusy.when(withJobs && c.busyForReservation(row).HasAny(row.nodes...))
}
