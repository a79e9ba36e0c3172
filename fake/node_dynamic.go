package fake

import (
	"net/http"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
)

func init() {
	on("POST slurm/new/node", adminOnly(withBody((*Cluster).createNodes)))
	on("DELETE slurm/node/{}", adminOnly((*Cluster).deleteNodes))
}

var (
	nodeSettings = strings.Fields(`nodename bcastaddr boards corespeccount corespersocket cpubind cpus cpuspeclist features gres
		memspeclimit nodeaddr nodehostname parameters port realmemory reason restrictedcorespergpu sockets socketsperboard state
		threadspercore tmpdisk topology weight`)
	dynamicStates = map[string][]api.V0044NodeState{
		"CLOUD": {"IDLE", "CLOUD", "POWERED_DOWN", "DYNAMIC_NORM"}, "FUTURE": {"FUTURE", "DYNAMIC_NORM"}, "EXTERNAL": {"IDLE", "EXTERNAL", "DYNAMIC_NORM"},
	}
	cpuBindings = map[string]int64{"thread": 2, "core": 4, "socket": 8, "ldom": 16, "none": 32}
)

func (c *Cluster) createNodes(_ *request, req *api.V0044OpenapiCreateNodeReq) response {
	line, err := nodeconf.Parse(deref(req.NodeConf))
	names, _ := hostlist.Expand(line.Name())
	for key := range line {
		if !slices.Contains(nodeSettings, key) {
			names = nil
		}
	}
	switch {
	case err != nil, len(names) == 0:
		return failure(http.StatusInternalServerError, -1, "Unspecified error", "Failure to create node")
	case dynamicStates[strings.ToUpper(line["state"])] == nil:
		return refusal(2028, "Invalid node state specified", "Failure to create node")
	case slices.ContainsFunc(names, func(name string) bool { return c.findNode(name) != nil }):
		return refusal(2168, "Node already exists in the node table", "Failure to create node")
	case line["topology"] != "":
		return refusal(2178, "Requested topology configuration is not available", "Failure to create node")
	}
	for _, name := range names {
		c.nodes.store(c.dynamicNode(name, line))
	}
	return ok(nil)
}

func (c *Cluster) dynamicNode(name string, line nodeconf.Line) *api.V0044Node {
	n := &api.V0044Node{
		Name: name, State: dynamicStates[strings.ToUpper(line["state"])], Reason: line["reason"],
		Address: line["nodeaddr"], Hostname: line["nodehostname"], Port: line.Number("port", 0),
		Features: nodeconf.SplitFeatures(line["features"]), Gres: c.knownGres(line["gres"]),
		RealMemory: line.Number("realmemory", 1), SpecializedMemory: line.Number("memspeclimit", 0), TemporaryDisk: line.Number("tmpdisk", 0),
		SpecializedCores: line.Number("corespeccount", 0), CpuBinding: cpuBindings[strings.ToLower(line["cpubind"])],
	}
	fitCPUs(n, line)
	n.EffectiveCpus = n.Cpus - n.SpecializedCores*n.Threads
	completeNode(n)
	n.Weight = line.Number("weight", 1)
	return n
}

// fitCPUs works out a node's layout. A CPU count that is not that of its sockets, cores or threads gives way.
func fitCPUs(n *api.V0044Node, line nodeconf.Line) {
	positive := func(key string, otherwise int64) int64 { return max(line.Number(key, otherwise), 1) }
	n.Boards, n.Cores, n.Threads = positive("boards", 1), positive("corespersocket", 1), positive("threadspercore", 1)
	n.Cpus, n.Sockets = line.Number("cpus", 0), n.Boards
	if perSocket := n.Cores * n.Threads; n.Cpus > 0 && n.Cpus%perSocket == 0 {
		n.Sockets = max(n.Cpus/perSocket, n.Boards)
	}
	n.Sockets = positive("sockets", n.Sockets)
	if perBoard := line.Number("socketsperboard", 0); perBoard > 0 {
		n.Sockets = perBoard * n.Boards
	}
	if n.Cpus != n.Sockets && n.Cpus != n.Sockets*n.Cores {
		n.Cpus = n.Sockets * n.Cores * n.Threads
	}
}

// deleteNodes deletes what it can, even when it refuses the rest.
func (c *Cluster) deleteNodes(r *request) response {
	nodes, complete := c.namedNodes(r.name)
	reply, load := ok(nil), c.nodeLoads(nodes...)
	if !complete {
		reply = unknownNode
	}
	for _, n := range nodes {
		switch {
		case !hasState(n, "DYNAMIC_NORM"):
			reply = refusal(2028, "Invalid node state specified", "Failure to delete node "+n.Name)
		case hasState(load[n.Name].onto(*n), "ALLOCATED", "MIXED", "COMPLETING", "RESERVED"):
			reply = refusal(2016, "Requested nodes are busy", "Failure to delete node "+n.Name)
		default:
			c.removeNode(n)
		}
	}
	return reply
}

func (c *Cluster) removeNode(n *api.V0044Node) {
	t := &c.nodes
	t.rows = slices.DeleteFunc(t.rows, func(row *api.V0044Node) bool { return row == n })
	delete(t.byName, n.Name)
	delete(t.defined, n.Name)
	t.changed = time.Now().Unix()
	c.recountPartitions(n.Partitions...)
}
