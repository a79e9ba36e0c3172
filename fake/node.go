package fake

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onNew((*Cluster).seedNodes)
	onAdd((*Cluster).addNode)
	on("GET slurm/nodes", (*Cluster).listNodes)
	on("GET slurm/node/{}", (*Cluster).getNode)
}

// nodeTable holds the nodes, and what else slurm.conf would define.
type nodeTable struct {
	// rows are in Slurm's order. They leave out what follows from jobs and reservations.
	rows   []*api.V0044Node
	byName map[string]*api.V0044Node
	// defined holds updated nodes as they were first stored, for a reconfigure.
	defined map[string]*definedNode
	// gresTypes holds the GRES names that the site knows.
	gresTypes map[string]bool
	// nextResume is when the earliest resume_after is due, or 0.
	nextResume int64
	// changed is when a node last changed, and lastLoad what jobs and reservations did to them at the last list.
	changed  int64
	lastLoad map[string]nodeLoad

	members           map[string]*strings.Builder
	partitionsChanged int64
	licenses          []api.V0044License
	statistics        api.V0044StatsMsg
	shares            []api.V0044AssocSharesObjWrap
}

func (c *Cluster) seedNodes() {
	t := &c.nodes
	t.byName, t.defined, t.members = map[string]*api.V0044Node{}, map[string]*definedNode{}, map[string]*strings.Builder{}
	t.gresTypes = map[string]bool{"gpu": true}
	c.seedPartitions()
	for _, n := range siteNodes {
		t.store(new(n))
	}
}

// siteNodes are built once. Their slices are shared, so a change replaces a slice and never edits it.
var siteNodes = func() []api.V0044Node {
	nodes := []api.V0044Node{{Name: "n0", Hostname: "localhost", Address: "127.0.0.1", Partitions: []string{"main"}}}
	for i := range 8 {
		nodes = slices.Insert(nodes, i, api.V0044Node{
			Name: fmt.Sprintf("c%04d", i+1), Cpus: 64, RealMemory: 512000, Gres: "gpu:8", Features: []string{"h100", "ib"},
			Partitions: []string{"cloud"}, State: []api.V0044NodeState{"CLOUD", "POWERED_DOWN"},
		})
	}
	for i := range nodes {
		completeNode(&nodes[i])
	}
	return nodes
}()

// allNodes returns the nodes in Slurm's order, without what jobs use. Callers must not change them.
func (c *Cluster) allNodes() []*api.V0044Node {
	c.nodes.resumeDue()
	return c.nodes.rows
}

func (t *nodeTable) store(n *api.V0044Node) {
	if row := t.byName[n.Name]; row != nil {
		*row = *n
	} else {
		t.rows, t.byName[n.Name] = append(t.rows, n), n
	}
	delete(t.defined, n.Name)
	t.touch(n)
}

// touch records that a node has changed.
func (t *nodeTable) touch(n *api.V0044Node) {
	t.changed = time.Now().Unix()
	if at := n.ResumeAfter.Number; at > 0 {
		t.nextResume = min(cmp.Or(t.nextResume, at), at)
	}
}

// addNode keeps the partitions of the node that it replaces, unless the new one names its own.
func (c *Cluster) addNode(obj *types.V0044Node) error {
	n := &obj.V0044Node
	if err := nodeconf.CheckName(n.Name); err != nil {
		return err
	}
	was := deref(c.nodes.byName[n.Name])
	if n.Partitions == nil {
		n.Partitions = was.Partitions
	}
	completeNode(n)
	for key := range nodeconf.Gres(n.Gres) {
		c.nodes.gresTypes[gresName(key)] = true
	}
	c.nodes.store(n)
	c.movePartitions(n, &was)
	if hasState(n, "DOWN") {
		c.evictJobs(n.Name)
	}
	return nil
}

// completeNode fills in what a sparse node leaves out. Its size is then that of n0.
func completeNode(n *api.V0044Node) {
	n.Boards, n.Cores, n.Threads = max(n.Boards, 1), max(n.Cores, 1), max(n.Threads, 1)
	n.Cpus = cmp.Or(n.Cpus, n.Sockets*n.Cores*n.Threads, 16)
	n.Sockets = cmp.Or(n.Sockets, n.Cpus/(n.Cores*n.Threads), 1)
	n.EffectiveCpus, n.RealMemory = cmp.Or(n.EffectiveCpus, n.Cpus), cmp.Or(n.RealMemory, 16000)
	n.AllocIdleCpus = n.Cpus - n.AllocCpus
	n.Hostname = cmp.Or(n.Hostname, n.Name)
	n.Address, n.Port, n.Weight = cmp.Or(n.Address, n.Hostname), cmp.Or(n.Port, 6818), cmp.Or(n.Weight, 1)
	n.Features, n.Partitions, n.CertFlags = orEmpty(n.Features), orEmpty(n.Partitions), orEmpty(n.CertFlags)
	if n.ActiveFeatures == nil {
		n.ActiveFeatures = n.Features
	}
	if n.NextStateAfterReboot == nil {
		n.NextStateAfterReboot = []api.V0044NodeNextStateAfterReboot{"INVALID"}
	}
	n.GresDrained, n.GresUsed = cmp.Or(n.GresDrained, "N/A"), cmp.Or(n.GresUsed, gresUsed(n.Gres, nil))
	n.Tres = cmp.Or(n.Tres, configuredTres(n.EffectiveCpus, n.RealMemory, 0, gpuCount(n.Gres)))
	n.Energy.CurrentWatts.Set = true
	for _, stamp := range []*api.V0044Uint64NoValStruct{&n.BootTime, &n.LastBusy, &n.ReasonChangedAt, &n.ResumeAfter, &n.SlurmdStartTime, &n.TlsCertLastRenewal} {
		stamp.Set = !stamp.Infinite
	}
	if !hasState(n, nodeBaseStates...) {
		setBaseState(n, "IDLE")
	}
}

// gresName returns "gpu" for "gpu:h100".
func gresName(key string) string {
	name, _, _ := strings.Cut(key, ":")
	return name
}

func gpuCount(gres string) (total int64) {
	for key, n := range nodeconf.Gres(gres) {
		if gresName(key) == "gpu" {
			total += n
		}
	}
	return total
}

// unchangedSince reports whether a request's update_time is after the last change.
// A change within that very second counts as new.
func unchangedSince(r *request, changed int64) bool {
	since, _ := strconv.ParseInt(r.query.Get("update_time"), 10, 64)
	return since > changed
}

func (c *Cluster) listNodes(r *request) response {
	if unchangedSince(r, time.Now().Unix()) { // without the work below, since each Get asks this
		return notModified
	}
	rows, load := c.allNodes(), c.nodeLoads()
	if !maps.EqualFunc(load, c.nodes.lastLoad, nodeLoad.equal) {
		c.nodes.changed, c.nodes.lastLoad = time.Now().Unix(), load
	}
	if unchangedSince(r, c.nodes.changed) {
		return notModified
	}
	return ok(payload{"nodes": showNodes(r, rows, load), "last_update": api.Time(time.Now())})
}

func (c *Cluster) getNode(r *request) response {
	var shown []*api.V0044Node
	if n := c.findNode(r.name); n != nil {
		shown = showNodes(r, []*api.V0044Node{n}, c.nodeLoads(n))
	}
	if len(shown) == 0 {
		return failure(http.StatusOK, 0, "No error", "Failure to query node "+r.name)
	}
	return ok(payload{"nodes": shown, "last_update": api.Time(time.Now())})
}

// findNode looks a node up by name, and then by hostname.
func (c *Cluster) findNode(name string) *api.V0044Node {
	rows := c.allNodes()
	if n := c.nodes.byName[name]; n != nil {
		return n
	}
	if i := slices.IndexFunc(rows, func(n *api.V0044Node) bool { return n.Hostname == name }); i >= 0 {
		return rows[i]
	}
	return nil
}

// showNodes returns the nodes as a request's flags ask for them.
func showNodes(r *request, rows []*api.V0044Node, load map[string]nodeLoad) []*api.V0044Node {
	flags := r.query["flags"]
	future, mixed := slices.Contains(flags, "FUTURE"), flags == nil || slices.Contains(flags, "MIXED")
	shown := make([]*api.V0044Node, 0, len(rows))
	for _, n := range rows {
		if l, loaded := load[n.Name]; loaded {
			n = l.onto(*n)
		}
		if !mixed && hasState(n, "MIXED") {
			n = new(*n)
			setBaseState(n, "ALLOCATED")
		}
		if future || !hasState(n, "FUTURE") {
			shown = append(shown, n)
		}
	}
	return shown
}
