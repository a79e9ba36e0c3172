package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// NodeConf returns the request that creates a node. settings holds slurm.conf's
// node parameters, such as CPUs, RealMemory and Features, and must give the State
// CLOUD, FUTURE or EXTERNAL. No name or value can turn into a further setting, as
// it could in a line joined by hand: it stays one value, or is [ErrInvalid].
func NodeConf(name string, settings map[string]string) (api.V0044OpenapiCreateNodeReq, error) {
	text, err := nodeconf.Format(name, settings)
	if err != nil {
		return api.V0044OpenapiCreateNodeReq{}, slurmerr.Label(err, "create", "Node", types.ObjectKey(name))
	}
	return api.V0044OpenapiCreateNodeReq{NodeConf: &text}, nil
}

// newNodeName returns the name in a line. A line that has none gets "?",
// so that the caller hears what is wrong with the line, not that the key is empty.
func newNodeName(req *api.V0044OpenapiCreateNodeReq) types.ObjectKey {
	line, _ := nodeconf.Parse(deref(req.NodeConf))
	return types.ObjectKey(cmp.Or(line.Name(), "?"))
}

func createNode(ctx context.Context, c *restClient, key types.ObjectKey, req *api.V0044OpenapiCreateNodeReq, _ CreateOptions) (w written[types.V0044Node], err error) {
	line, err := nodeconf.Parse(deref(req.NodeConf))
	if err == nil {
		err = line.Check()
	}
	if err != nil {
		return w, err
	}
	body := api.V0044OpenapiCreateNodeReq{NodeConf: new(nodeconf.Trim(*req.NodeConf))}
	err = reply.Check(c.api.SlurmV0044PostNewNode(ctx, body))
	// Slurm refuses a line with "unspecified error" or EINVAL, which an outage can give too.
	if slurmerr.Has(err, -1, 22) {
		if _, absent := getNode(quietly(ctx), c, key, GetOptions{}); errors.Is(absent, ErrNotFound) {
			return w, slurmerr.Recast(err, ErrInvalid, "Slurm cannot use node_conf; slurmctld's log says why")
		}
	}
	w.unmet = func(n *types.V0044Node) []string { return unmetSettings(line, n) }
	return w, err
}

// unmetSettings finds what Slurm changed without a word: it fits CPUs to the
// sockets and cores, and drops a GRES that the site does not know.
func unmetSettings(line nodeconf.Line, n *types.V0044Node) (fields []string) {
	for key, stored := range map[string]int64{
		"cpus": n.Cpus, "boards": n.Boards, "sockets": n.Sockets, "corespersocket": n.Cores,
		"threadspercore": n.Threads, "realmemory": n.RealMemory, "weight": n.Weight,
	} {
		if line.Number(key, stored) != stored {
			fields = append(fields, "node_conf."+key)
		}
	}
	if gres, set := line["gres"]; set && !sameGres(gres, n.Gres) {
		fields = append(fields, "node_conf.gres")
	}
	slices.Sort(fields)
	return fields
}

func sameGres(a, b string) bool { return maps.Equal(nodeconf.Gres(a), nodeconf.Gres(b)) }
