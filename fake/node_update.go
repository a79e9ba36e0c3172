package fake

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
)

func init() {
	on("POST slurm/node/{}", adminOnly(withBody(func(c *Cluster, r *request, msg *api.V0044UpdateNodeMsg) response {
		return c.updateNodes(r, r.name, msg)
	})))
	on("POST slurm/nodes", adminOnly(withBody(func(c *Cluster, r *request, msg *api.V0044UpdateNodeMsg) response {
		return c.updateNodes(r, strings.Join(msg.Name, ","), msg)
	})))
	on("GET slurm/reconfigure", adminOnly((*Cluster).reconfigure))
}

// adminOnly answers a plain user as the controller does.
func adminOnly(h handler) handler {
	return func(c *Cluster, r *request) response {
		if !c.isAdmin(r) {
			return refusal(2010, "Invalid user id", "the user may not change the controller")
		}
		return h(c, r)
	}
}

// definedNode is a node as it was first stored, with the GRES of its last accepted update.
type definedNode struct {
	api.V0044Node
	gres string
}

var unknownNode = refusal(2018, "Invalid node name specified", "no such node")

// namedNodes returns the nodes that a hostlist or ALL names, and whether all of them exist.
func (c *Cluster) namedNodes(list string) (nodes []*api.V0044Node, complete bool) {
	if strings.EqualFold(list, "ALL") {
		return slices.Clone(c.allNodes()), true
	}
	names, _ := hostlist.Expand(list)
	for _, name := range names {
		if n := c.findNode(name); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes, len(names) > 0 && len(nodes) == len(names)
}

// updateNodes goes on past a refusal, as Slurm does.
func (c *Cluster) updateNodes(r *request, list string, msg *api.V0044UpdateNodeMsg) response {
	nodes, complete := c.namedNodes(list)
	if msg.Address != nil && len(msg.Address) != len(nodes) || msg.Hostname != nil && len(msg.Hostname) != len(nodes) {
		return unknownNode
	}
	reply := ok(nil)
	if !complete {
		reply = unknownNode
	}
	load := c.nodeLoads(nodes...)
	for i, n := range nodes {
		if c.nodes.defined[n.Name] == nil {
			c.nodes.defined[n.Name] = &definedNode{*n, n.Gres}
		}
		setNodeFields(n, msg, i)
		if !setFeatures(n, msg) {
			reply = refusal(2031, "Active features not subset of available features", "Failure to update node "+n.Name)
		}
		if deref(msg.TopologyStr) != "" {
			reply = refusal(2178, "Requested topology configuration is not available", "Failure to update node "+n.Name)
		}
		if !c.setNodeState(r, n, load[n.Name], msg) {
			reply = refusal(2180, "Invalid node state transition", "Failure to update node "+n.Name)
		}
		settleNode(n)
		c.nodes.touch(n)
	}
	for _, n := range nodes {
		c.finishUpdate(n, msg, reply.errors == nil)
	}
	return reply
}

// finishUpdate applies what Slurm keeps in a node's configuration, which only a wholly accepted update reaches.
func (c *Cluster) finishUpdate(n *api.V0044Node, msg *api.V0044UpdateNodeMsg, accepted bool) {
	defined := c.nodes.defined[n.Name]
	if accepted && msg.Gres != nil {
		defined.gres, n.GresUsed = n.Gres, gresUsed(c.knownGres(n.Gres), nil)
		n.Tres = configuredTres(n.EffectiveCpus, n.RealMemory, 0, gpuCount(n.Gres))
	}
	n.Gres = cmp.Or(n.Gres, defined.gres)
	if accepted && msg.Weight.Infinite {
		n.Weight = math.MaxUint32
	} else if accepted && msg.Weight.Set {
		n.Weight = msg.Weight.Number
	}
}

// setNodeFields applies what cannot fail to the i-th node of an update.
func setNodeFields(n *api.V0044Node, msg *api.V0044UpdateNodeMsg, i int) {
	n.Comment, n.Extra, n.Gres = *cmp.Or(msg.Comment, &n.Comment), *cmp.Or(msg.Extra, &n.Extra), *cmp.Or(msg.Gres, &n.Gres)
	if msg.Address != nil {
		n.Address = msg.Address[i]
	}
	if msg.Hostname != nil {
		n.Hostname = msg.Hostname[i]
	}
	if bind := deref(msg.CpuBind); bind&0x80000 != 0 { // CPU_BIND_OFF
		n.CpuBinding = 0
	} else if bind != 0 {
		n.CpuBinding = bind
	}
}

// knownGres returns a GRES string without the names that the site does not know.
func (c *Cluster) knownGres(gres string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(gres, ","), func(entry string) bool { return !c.nodes.gresTypes[gresName(entry)] }), ",")
}

func setFeatures(n *api.V0044Node, msg *api.V0044UpdateNodeMsg) bool {
	read := func(sent, otherwise []string) []string {
		if len(sent) == 0 {
			return otherwise
		}
		return nodeconf.SplitFeatures(strings.Join(sent, ","))
	}
	if len(msg.Features)+len(msg.FeaturesAct) == 0 {
		return true
	}
	available := read(msg.Features, n.Features)
	if !sets.New(available...).HasAll(read(msg.FeaturesAct, n.ActiveFeatures)...) {
		return false
	}
	n.Features, n.ActiveFeatures = available, read(msg.FeaturesAct, available)
	return true
}

func (c *Cluster) setNodeState(r *request, n *api.V0044Node, load nodeLoad, msg *api.V0044UpdateNodeMsg) bool {
	if reason := deref(msg.Reason); reason != "" {
		n.Reason, n.ReasonSetByUser, n.ReasonChangedAt = reason, r.user, api.Time(time.Now())
	}
	var verb []api.V0044NodeState
	for _, s := range sets.List(sets.New(msg.State...)) {
		verb = append(verb, api.V0044NodeState(s))
	}
	if verb == nil {
		return true
	}
	timed := verb[0] == "DOWN" || verb[0] == "DRAIN"
	if !timed || !hasState(n, verb[0]) { // even if the verb is then refused
		n.ResumeAfter = api.Uint64(0)
	}
	if !verbAllowed(load.onto(*n), verb) {
		return false
	}
	c.applyVerb(n, verb)
	switch {
	case !timed:
	case msg.ResumeAfter.Infinite:
		n.ResumeAfter = api.Uint64(0)
	case msg.ResumeAfter.Set:
		n.ResumeAfter = api.Uint64(time.Now().Unix() + msg.ResumeAfter.Number)
	}
	return true
}

// reconfigure returns what slurm.conf defines to its first value. State, reason and comment stay.
func (c *Cluster) reconfigure(*request) response {
	for name, was := range c.nodes.defined {
		n := c.nodes.byName[name]
		if !hasState(n, "DYNAMIC_NORM") {
			n.Features, n.Gres, n.GresUsed, n.CpuBinding = was.Features, was.Gres, was.GresUsed, was.CpuBinding
		}
		n.Weight, n.ActiveFeatures = was.Weight, n.Features
	}
	clear(c.nodes.defined)
	c.nodes.changed, c.nodes.partitionsChanged = time.Now().Unix(), time.Now().Unix()
	return ok(nil)
}
