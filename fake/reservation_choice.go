package fake

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// freeForReservation returns the nodes that Slurm would take count of for row, best first:
// those in no reservation, then those in one that shares, then any if row itself shares.
func (c *Cluster) freeForReservation(row *reservationRow, count int64) ([]string, resvFault) {
	row.Partition = cmp.Or(row.Partition, c.defaultPartition())
	rank := map[string]int{}
	for _, rival := range c.reservations.rivals(row) {
		for _, name := range rival.nodes {
			if rank[name] = max(rank[name], 1); !rival.shares() {
				rank[name] = 2
			}
		}
	}
	usable := map[string]bool{}
	featured, busy, mine := false, c.busyForReservation(row), sets.New(row.nodes...)
	for _, node := range c.allNodes() {
		if !slices.Contains(node.Partitions, row.Partition) || !offersFeatures(node, row.Features) {
			continue
		}
		featured = true
		usable[node.Name] = !mine.Has(node.Name) && !busy.Has(node.Name) && (!outOfService(node) || row.HasFlag("MAINT")) && (rank[node.Name] < 2 || row.shares())
	}
	var free []string
	all := inBitmapOrder(slices.Collect(maps.Keys(c.reservableNodes())))
	for tier := range 3 {
		runs := neighbours(all, func(name string) bool { return usable[name] && rank[name] == tier })
		free = append(free, bestFit(runs, count-int64(len(free)))...)
	}
	return free, resvNoSuchNodes.when(!featured && row.Features != "")
}

// offersFeatures evaluates an expression of "&" and "|", without brackets or counts.
func offersFeatures(node *api.V0044Node, expression string) bool {
	return expression == "" || slices.ContainsFunc(strings.Split(expression, "|"), func(all string) bool {
		return !slices.ContainsFunc(strings.Split(all, "&"), func(feature string) bool { return !slices.Contains(node.Features, feature) })
	})
}

// neighbours returns each unbroken run of the names to keep.
func neighbours(names []string, keep func(string) bool) (runs [][]string) {
	for i, name := range names {
		switch {
		case !keep(name):
		case i > 0 && keep(names[i-1]):
			runs[len(runs)-1] = append(runs[len(runs)-1], name)
		default:
			runs = append(runs, []string{name})
		}
	}
	return runs
}

// bestFit orders runs as Slurm's selection does: the longest, until one has all
// the nodes still wanted, and then the shortest such.
func bestFit(runs [][]string, wanted int64) (names []string) {
	slices.SortStableFunc(runs, func(a, b []string) int { return len(b) - len(a) })
	for ; len(runs) > 0 && int64(len(names)+len(runs[0])) < wanted; runs = runs[1:] {
		names = append(names, runs[0]...)
	}
	enough := 0
	for enough < len(runs) && int64(len(names)+len(runs[enough])) >= wanted {
		enough++
	}
	slices.SortStableFunc(runs[:enough], func(a, b []string) int { return len(a) - len(b) })
	return append(names, slices.Concat(runs...)...)
}
