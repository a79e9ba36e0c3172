package fake

import (
	"fmt"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
)

// takeReservedTres moves each TRES of a new reservation to the field that it stands for.
func (c *Cluster) takeReservedTres(row *reservationRow, req *api.V0044ReservationDescMsg) resvFault {
	for _, sent := range req.Tres {
		tres, tracked := c.resolveTres(sent)
		switch kind := deref(tres.Type); {
		case !tracked:
			return resvBadTres
		case kind == "cpu" && req.CoreCount.Set, kind == "node" && req.NodeCount.Set:
			return resvInvalid
		case kind == "cpu":
			req.CoreCount = api.Uint32(*tres.Count)
		case kind == "node":
			req.NodeCount = api.Uint32(*tres.Count)
		case kind == "license":
			req.Licenses = append(req.Licenses, fmt.Sprint(*tres.Name, ":", *tres.Count))
		case kind == "gres":
			row.gres = append(row.gres, tres)
		}
	}
	return resvOK
}

// reserveCores gives a row its cores and GRES on count of the candidates, or on
// as few as will do if count is 0. GRES take their nodes' free cores with them.
func (c *Cluster) reserveCores(row *reservationRow, candidates []string, count, cores int64) resvFault {
	known, rivals := c.reservableNodes(), c.reservations.rivals(row)
	if row.HasFlag("TRES_PER_NODE") {
		cores *= max(count, 1)
		for _, tres := range row.gres {
			*tres.Count *= max(count, 1)
		}
	}
	var names []string
	row.cores, row.CoreCount, cores = map[string][]int64{}, 0, max(cores, count)
	enough := func() bool {
		return row.CoreCount >= cores && int64(len(names)) >= count && holdGres(known, names, row.gres)
	}
	for _, name := range candidates {
		ids := freeCores(known[name], rivals)
		if enough() || count > 0 && int64(len(names)) == count || len(ids) == 0 {
			continue
		}
		names = append(names, name)
		if len(row.gres) == 0 { // leaves a core for each node to come
			ids = ids[:min(int64(len(ids)), max(cores-row.CoreCount-max(count-int64(len(names)), 0), 1))]
		}
		row.cores[name], row.CoreCount = ids, row.CoreCount+int64(len(ids))
		row.CoreSpecializations = append(row.CoreSpecializations, api.V0044ReservationCoreSpec{Node: name, Core: coreRanges(ids)})
	}
	row.nodes, row.NodeCount = inBitmapOrder(names), int64(len(names))
	row.NodeList, _ = hostlist.Compress(row.nodes)
	row.sumTres()
	return resvBusy.when(!enough())
}

func freeCores(node *api.V0044Node, rivals []*reservationRow) (ids []int64) {
	for id := range node.Cpus {
		if !slices.ContainsFunc(rivals, func(rival *reservationRow) bool { return slices.Contains(rival.cores[node.Name], id) }) {
			ids = append(ids, id)
		}
	}
	return ids
}

// holdGres reports whether the named nodes have the GRES between them.
func holdGres(known map[string]*api.V0044Node, names []string, wanted api.V0044TresList) bool {
	return !slices.ContainsFunc(wanted, func(tres api.V0044Tres) bool {
		var total int64
		for _, name := range names {
			for key, n := range nodeconf.Gres(known[name].Gres) {
				if key == *tres.Name || gresName(key) == *tres.Name {
					total += n
				}
			}
		}
		return total < *tres.Count
	})
}

// coreRanges prints ids as in "0-3,7".
func coreRanges(ids []int64) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = fmt.Sprint("c", id)
	}
	list, _ := hostlist.Compress(names)
	return strings.Trim(list, "c[]")
}
