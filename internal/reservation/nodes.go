package reservation

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

func isAll(nodes []string) bool { return len(nodes) == 1 && strings.EqualFold(nodes[0], "ALL") }

func nodesOf(have *object) []string {
	names, _ := have.NodeNames()
	return names
}

// settleNodes leaves want with a list of single names or a count, not both.
func settleNodes(have *object, want *request) error {
	if want.NodeCount.Infinite || want.CoreCount.Infinite {
		return slurmerr.Invalid("node_count", `nodes and cores cannot be unlimited; node_list takes "ALL"`)
	}
	if want.NodeList == nil {
		return nil
	}
	names, err := hostlist.Expand(strings.Join(want.NodeList, ","))
	if err != nil {
		return slurmerr.Invalid("node_list", "%v", err)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return name[0] == '+' || name[0] == '-' }); i >= 0 {
		return slurmerr.Invalid("node_list", "%q is not a node; give the whole list, which replaces the stored one", names[i])
	}
	want.NodeList = without(names, nil)
	n, counts := want.NodeCount.Value()
	switch {
	case !counts, n == int64(len(want.NodeList)) && !isAll(want.NodeList):
		drop(&want.NodeCount, true)
	case !settle(&want.NodeList, sameSet(want.NodeList, nodesOf(have)), &want.NodeCount, n == have.NodeCount):
		// Slurm would ignore the count in a Create, and the list in an Update.
		return slurmerr.Invalid("node_count", "%d is not the length of node_list; set only one of the two", n)
	}
	return nil
}

// encodeNewNodes fills in and checks the nodes of a new reservation.
func encodeNewNodes(patch *request) error {
	if patch.NodeList != nil {
		return nil
	}
	onNodes := func(tres api.V0044Tres) bool {
		key := strings.ToLower(tres.Key())
		return key == "node" || key == "cpu" || strings.HasPrefix(key, "gres/")
	}
	switch counts := patch.NodeCount.Set || patch.CoreCount.Set || slices.ContainsFunc(patch.Tres, onNodes); {
	case counts && slices.Contains(patch.Flags, "ANY_NODES"):
		return slurmerr.Invalid("flags", "with ANY_NODES Slurm chooses no nodes and ignores a count; name them in node_list")
	case !counts && slices.Contains(patch.Flags, "PART_NODES"):
		patch.NodeList = []string{"ALL"}
	}
	return nil
}

// implyPartNodes reads an update as Slurm reads a Create, where a partition with
// ALL or with no nodes gets PART_NODES. Without the flag, ALL is the whole cluster.
func implyPartNodes(have *object, want *request) {
	if want.Partition == nil || *want.Partition == "" {
		return
	}
	if isAll(want.NodeList) || want.NodeList == nil && unset(want.NodeCount) && have.HasFlag("PART_NODES") {
		if want.Flags == nil {
			want.Flags = have.Request().Flags
		}
		want.Flags = append(want.Flags, "PART_NODES")
	}
}

// encodeNodes spells a change of nodes so that Slurm applies all of it or none.
func encodeNodes(have *object, want, patch *request) error {
	other := patch.NodeCount.Set || patch.NodeList != nil && !isAll(patch.NodeList)
	if slices.Contains(want.Flags, "PART_NODES") {
		if other {
			return slurmerr.Invalid("flags", "PART_NODES holds a whole partition; leave it out to choose other nodes")
		}
		// Slurm wants ALL beside the flag, and otherwise keeps the old partition's nodes.
		if !have.HasFlag("PART_NODES") || patch.Partition != nil {
			patch.NodeList, want.NodeList = []string{"ALL"}, nil
			drop(&want.NodeCount, true)
		}
	}
	switch stored := nodesOf(have); {
	case patch.NodeList == nil, isAll(patch.NodeList), len(stored) == 0:
	case len(patch.NodeList) == 0:
		// Given an empty list, Slurm would choose as many nodes afresh.
		patch.NodeList, patch.NodeCount = nil, api.Uint32(0)
	default:
		// Slurm skips an unknown node in a plain list, but refuses one with a sign.
		patch.NodeList = slices.Concat(signed("+", without(patch.NodeList, stored)), signed("-", without(stored, patch.NodeList)))
	}
	return nil
}

func signed(sign string, names []string) []string {
	for i := range names {
		names[i] = sign + names[i]
	}
	return names
}
