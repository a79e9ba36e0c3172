package client

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// NodeInterface reads and writes nodes. Writing needs Slurm's Administrator level.
//
// A key names one node: "ALL", "n[1-2]" and "a,b" are [ErrInvalid]. Reads include
// FUTURE nodes and those of hidden partitions. Lists have no LastUpdate and ignore
// [IfChangedSince], because Slurm reports "unchanged" after a node's partitions change.
//
// Create makes one dynamic node from a line of slurm.conf; see [NodeConf].
//
// In an Update, state is a verb such as DRAIN, DOWN or RESUME, and [ErrConflict] if
// the node's state does not allow it. A reason is kept only while the node is
// DOWN, DRAIN or FAIL. If features are set and the active ones are not, all of
// them become active except those that were inactive.
//
// Delete removes a dynamic node. It is [ErrConflict] while a job or a running
// reservation holds the node, and without [Cascade] while any reservation names it.
type NodeInterface interface {
	Reader[types.V0044Node, types.V0044NodeList]
	Writer[types.V0044Node, api.V0044OpenapiCreateNodeReq, api.V0044UpdateNodeMsg]

	// Drain keeps new jobs off a node until Undrain, and lets its jobs finish. It
	// replaces an earlier reason, and cancels an earlier resume_after.
	Drain(ctx context.Context, key types.ObjectKey, reason string, opts ...UpdateOption) (*types.V0044Node, error)
	// Undrain clears DRAIN. A node that is DOWN or FAIL stays so; the verb RESUME
	// returns that one. Slurm shows NOT_RESPONDING until it next hears from the node.
	Undrain(ctx context.Context, key types.ObjectKey, opts ...UpdateOption) (*types.V0044Node, error)
	// WaitDrained returns a draining node once its last job has left. It waits through
	// outages until ctx ends, and is [ErrConflict] if the node is not, or no longer, set to drain.
	WaitDrained(ctx context.Context, key types.ObjectKey) (*types.V0044Node, error)
	// UpdateMany is Update for each of the named nodes, usually in one write, and
	// returns them. It writes nothing unless all exist. Beside [ErrPartial], whose Fields
	// read "node.field", it returns what was stored. Package hostlist turns a range into names.
	UpdateMany(ctx context.Context, names []string, req api.V0044UpdateNodeMsg) (*types.V0044NodeList, error)
}

// Nodes returns the accessor for nodes.
func Nodes(c Client) NodeInterface { return nodes{typedNodes{c}} }

type (
	typedNodes = typed[types.V0044Node, types.V0044NodeList, api.V0044OpenapiCreateNodeReq, api.V0044UpdateNodeMsg]
	nodes      struct{ typedNodes }
)

var nodeKind = &resource[types.V0044Node, *types.V0044Node, api.V0044OpenapiCreateNodeReq, api.V0044UpdateNodeMsg]{
	get:       getNode,
	list:      listNodes,
	create:    createNode,
	update:    updateNode,
	delete:    deleteNode,
	createKey: newNodeName,
	updateKey: func(req *api.V0044UpdateNodeMsg) types.ObjectKey { return types.ObjectKey(strings.Join(req.Name, ",")) },
}

type nodesReply struct {
	reply.Envelope
	Nodes []types.V0044Node `json:"nodes"`
}

// everyNode restates Slurm's default flags, which any explicit flag replaces, and adds FUTURE.
func everyNode[Flag ~string]() []Flag { return []Flag{"ALL", "DETAIL", "MIXED", "FUTURE"} }

func getNode(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044Node, error) {
	name := string(key)
	if err := nodeconf.CheckName(name); err != nil {
		return nil, err
	}
	// By path, Slurm also finds a node by its hostname.
	named := func(n *types.V0044Node) bool { return n.Name == name }
	viaList := func() (*types.V0044Node, error) {
		all, _, err := listNodes(ctx, c, ListOptions{})
		return find(all, err, named)
	}
	if !accounting.Addressable(name) {
		return viaList()
	}
	switch err := recountNodes(apiversion.Require(ctx, apiversion.Native, "by name, older releases give the wrong partitions"), c); {
	case apiversion.TooOld(err):
		return viaList()
	case err != nil:
		return nil, err
	}
	params := &api.SlurmV0044GetNodeParams{Flags: everyNode[api.SlurmV0044GetNodeParamsFlags]()}
	r, err := reply.Decode[nodesReply](c.api.SlurmV0044GetNode(ctx, name, params))
	// A missing node is a 200 with one error, numbered 0.
	if e, ok := errors.AsType[*Error](err); ok && e.StatusCode == http.StatusOK && len(e.Errors) == 1 && slurmerr.Has(e, 0) {
		return nil, ErrNotFound
	}
	return find(r.Nodes, err, named)
}

// recountNodes brings the nodes' allocated figures up to date. The controller does so only
// when asked for the list: by name, a node reads MIXED for good after its last job has ended.
// With a time in 2100 it recounts, and then answers 304 in the place of the list.
func recountNodes(ctx context.Context, c *restClient) error {
	err := reply.Check(c.api.SlurmV0044GetNodes(quietly(ctx), &api.SlurmV0044GetNodesParams{UpdateTime: new("4102444800")}))
	if errors.Is(err, ErrNotModified) {
		return nil
	}
	return err
}

// listNodes sends no update_time: Slurm answers 304 although a node's partitions
// have changed, and 25.11 fails when the nodes have changed and the partitions have not.
func listNodes(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044Node, types.ListMeta, error) {
	params := &api.SlurmV0044GetNodesParams{Flags: everyNode[api.SlurmV0044GetNodesParamsFlags]()}
	r, err := reply.List(ctx, func(r *nodesReply) *[]types.V0044Node { return &r.Nodes }, o.sieve,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmV0044GetNodes(ctx, params) })
	return r.Nodes, types.ListMeta{}, err
}

// nodePath returns the path segment that writes to a node. Slurm reads "007" as 7,
// but ",007" as text, which as a hostlist is that one node.
func nodePath(name string) string {
	if accounting.Addressable(name) {
		return name
	}
	return "," + name
}

func deleteNode(ctx context.Context, c *restClient, stored *types.V0044Node, o DeleteOptions) error {
	if !stored.HasState(api.V0044NodeStateDYNAMICNORM) {
		return slurmerr.New(ErrInvalid, "only a dynamic node can be deleted; this one is defined in slurm.conf")
	}
	if !o.Cascade {
		if err := checkNodeUnreserved(quietly(ctx), c, stored.Name); err != nil {
			return err
		}
	}
	err := reply.Check(c.api.SlurmV0044DeleteNode(ctx, nodePath(stored.Name)))
	switch {
	case slurmerr.Has(err, 2016):
		return slurmerr.Recast(err, ErrConflict, "a job or a reservation holds the node")
	case slurmerr.Has(err, 2018):
		return slurmerr.Recast(err, ErrNotFound, "the node has just gone")
	}
	return err
}

// checkNodeUnreserved finds a reservation that would lose the node. Slurm guards only one that has begun.
func checkNodeUnreserved(ctx context.Context, c *restClient, name string) error {
	all, _, err := listReservations(ctx, c, ListOptions{})
	if err = present(all, err); err != nil {
		return err
	}
	for _, reservation := range all {
		names, err := reservation.NodeNames()
		if err != nil {
			return reply.Broken(false, "reservation %q: %v", reservation.Name, err)
		}
		if slices.Contains(names, name) {
			return slurmerr.New(ErrConflict, "it is part of reservation %q; change that first, or pass Cascade", reservation.Name)
		}
	}
	return nil
}
