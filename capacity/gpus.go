package capacity

import (
	"maps"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/internal/nodeconf"
)

// gpus counts the GPUs in a node's GRES, or in those that it has in use.
type gpus struct {
	total   int64
	byModel map[string]int64
	// models joins the models' names.
	models string
	// shares counts shards and MPS, each of which may take a GPU from whole-GPU jobs.
	shares int64
}

// count returns the GPUs of a model, or all for "".
func (g gpus) count(model string) int64 {
	if model == "" {
		return g.total
	}
	return g.byModel[model]
}

// gresReader parses each string once, since a cluster has many nodes and few kinds.
type gresReader map[string]gpus

func (r gresReader) read(gres string) gpus {
	g, seen := r[gres]
	if seen {
		return g
	}
	g.byModel = map[string]int64{}
	for key, n := range nodeconf.Gres(gres) {
		switch name, model, _ := strings.Cut(key, ":"); name {
		case "gpu":
			if g.total += n; model != "" {
				g.byModel[model] += n
			}
		case "shard", "mps":
			g.shares += n
		}
	}
	g.models = strings.Join(slices.Sorted(maps.Keys(g.byModel)), "+")
	r[gres] = g
	return g
}
