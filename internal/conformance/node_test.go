package conformance

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

type (
	nodeUpdate = api.V0044UpdateNodeMsg
	nodeVerb   = []api.V0044UpdateNodeMsgState
)

func nodeNamed(name string) *types.V0044Node {
	return &types.V0044Node{V0044Node: api.V0044Node{Name: name}}
}

// nodeName ends in a letter, so that no two names form a range.
func nodeName() string { return Name("node") + "x" }

// newNode creates a dynamic node, EXTERNAL unless settings say otherwise, and deletes it when the test ends.
func newNode(t *testing.T, e *Env, name string, settings map[string]string) *types.V0044Node {
	t.Helper()
	// Without an address, slurmctld stalls for seconds while it tries to resolve the name.
	all := map[string]string{"State": "EXTERNAL", "NodeAddr": "127.0.0.9"}
	maps.Copy(all, settings)
	e.DeleteLater(nodeNamed(name))
	req := Must(client.NodeConf(name, all))(t)
	n, err := client.Nodes(e.Client).Create(t.Context(), req)
	switch {
	case !e.Lacks(V44, err):
		return Must(n, err)(t)
	case e.Real():
		conf := *req.NodeConf
		if e.Release() == "24.11" { // which has no external nodes
			conf = strings.Replace(conf, "EXTERNAL", "CLOUD", 1)
		}
		e.Run(append([]string{"scontrol", "create"}, strings.Fields(conf)...)...)
	default:
		Must(client.Nodes(e.Fake.Client()).Create(t.Context(), req))(t)
	}
	return Must(client.Nodes(e.Client).Get(t.Context(), types.ObjectKey(name)))(t)
}

// exceptExternal ignores what tells an external node, which versions before v0.0.44 do not
// show, from the cloud node that stands in for one on Slurm 24.11.
func exceptExternal(e *Env) cmp.Option {
	return cmpopts.IgnoreSliceElements(func(s api.V0044NodeState) bool {
		return s == "EXTERNAL" && !e.Has(V44) || e.Release() == "24.11" && (s == "CLOUD" || s == "POWERED_DOWN" || s == "NOT_RESPONDING")
	})
}

// needsNodeCreation ends a test on a version that cannot create nodes.
func needsNodeCreation(t *testing.T, e *Env) {
	t.Helper()
	if !e.Has(V44) {
		e.Needs(t, V44, Err(client.Nodes(e.Client).Create(t.Context(), Must(client.NodeConf(nodeName(), map[string]string{"State": "CLOUD"}))(t))))
	}
}

func nodeNames(t *testing.T, c client.Client, opts ...client.ListOption) []string {
	t.Helper()
	return namesOfNodes(Must(client.Nodes(c).List(t.Context(), opts...))(t))
}

func namesOfNodes(list *types.V0044NodeList) (names []string) {
	for _, n := range list.Items {
		names = append(names, n.Name)
	}
	return names
}

// scontrolShows confirms on real Slurm that a node's record holds each text.
func scontrolShows(t *testing.T, e *Env, name string, texts ...string) {
	t.Helper()
	if !e.Real() {
		return
	}
	shown := e.Run("scontrol", "--future", "show", "node", name)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Fatalf("scontrol does not show %q:\n%s", text, shown)
		}
	}
}

func refusedFields(t *testing.T, err, want error) []string {
	t.Helper()
	Is(t, err, want)
	e, _ := errors.AsType[*client.Error](err)
	return e.Fields
}

func TestNodeLifecycle(t *testing.T) {
	e, ctx, name := New(t), t.Context(), nodeName()
	nodes, key := client.Nodes(e.Client), types.ObjectKey(name)
	Is(t, Err(nodes.Get(ctx, key)), client.ErrNotFound)
	Is(t, Err(nodes.Update(ctx, key, nodeUpdate{Comment: new("x")})), client.ErrNotFound)
	Is(t, nodes.Delete(ctx, key), client.ErrNotFound)

	n := newNode(t, e, name, map[string]string{"State": "FUTURE", "CPUs": "4", "RealMemory": "1536", "Features": "a,b", "Gres": "gpu:2"})
	Equal(t, n.Tres, "cpu=4,mem=1.50G,billing=4,gres/gpu=2")
	Equal(t, n.BaseState(), "FUTURE")
	Equal(t, n.StateFlags(), []api.V0044NodeState{"DYNAMIC_NORM"})
	Equal(t, n.IsUsable(), false)
	Equal(t, nodeNames(t, e.As("alice"), client.MatchingFields{"state": "future", "feature": "b"}), []string{name})
	Is(t, Err(nodes.Create(ctx, Must(client.NodeConf(name, map[string]string{"State": "CLOUD"}))(t))), client.ErrAlreadyExists)

	note := "it's \"50%\" \\ off 解析"
	n = Must(nodes.Update(ctx, key, nodeUpdate{Comment: &note, Weight: api.Uint32(4_000_000_000), CpuBind: new(int64(4))}))(t)
	Equal(t, []any{n.Comment, n.Weight, n.CpuBinding, n.Features}, []any{note, int64(4_000_000_000), int64(4), []string{"a", "b"}})
	scontrolShows(t, e, name, "Comment="+note, "Weight=4000000000", "CPUTot=4")
	n = Must(nodes.Update(ctx, key, nodeUpdate{Comment: new(""), CpuBind: new(int64(0))}))(t)
	Equal(t, []any{n.Comment, n.CpuBinding}, []any{"", int64(0)})

	Is(t, Err(client.Nodes(e.As("alice")).Drain(ctx, key, "no")), client.ErrForbidden)
	Is(t, client.Nodes(e.As("alice")).Delete(ctx, key), client.ErrForbidden)
	e.Is(V44, Err(client.Nodes(e.As("alice")).Create(ctx, Must(client.NodeConf(nodeName(), map[string]string{"State": "CLOUD"}))(t))), client.ErrForbidden)
	Is(t, Err(client.Nodes(e.BadToken()).Get(ctx, key)), client.ErrUnauthorized)
	Is(t, nodes.Delete(ctx, "n0"), client.ErrInvalid)
	OK(t, nodes.Delete(ctx, key))
	Is(t, Err(nodes.Get(ctx, key)), client.ErrNotFound)
}

func TestNodeKeysNameOneNode(t *testing.T) {
	e, ctx := New(t), t.Context()
	nodes, bystander := client.Nodes(e.Client), newNode(t, e, nodeName(), nil)
	for _, key := range []types.ObjectKey{"ALL", "all", "c[0001-0002]", "n0,c0001", "n0 c0001", "n0,", "feature{ib}", "n99999999999999999999999"} {
		Is(t, Err(nodes.Get(ctx, key)), client.ErrInvalid)
		Is(t, Err(nodes.Drain(ctx, key, "no")), client.ErrInvalid)
		Is(t, Err(nodes.UpdateMany(ctx, []string{string(key)}, nodeUpdate{Comment: new("no")})), client.ErrInvalid)
		Is(t, nodes.Delete(ctx, key), client.ErrInvalid)
	}
	Is(t, Err(nodes.Update(ctx, "n0", nodeUpdate{Name: []string{"n0", "c0001"}, Comment: new("no")})), client.ErrInvalid)
	// Slurm finds n0 by its hostname.
	for _, key := range []types.ObjectKey{"localhost", "N0", ".."} {
		Is(t, Err(nodes.Drain(ctx, key, "no")), client.ErrNotFound)
	}
	Equal(t, nodeNames(t, e.Client, client.MatchingFields{"state": "DRAIN"}), nil)
	Must(nodes.Get(ctx, bystander.GetKey()))(t)
}

func TestNodeNamesThatSlurmMisreads(t *testing.T) {
	e, ctx := New(t), t.Context()
	nodes := client.Nodes(e.Client)
	for _, misread := range []string{"7", "16", "true", "1000.000000"} {
		newNode(t, e, misread, nil)
	}
	for _, name := range []string{"007", "0x10", "y", "1e3", "null", "~", "..", "a/b", "a+b%c?", "é", strings.Repeat("long", 15)} {
		key := newNode(t, e, name, nil).GetKey()
		Equal(t, Must(nodes.Drain(ctx, key, "odd"))(t).Name, name)
		Must(nodes.UpdateMany(ctx, []string{name}, nodeUpdate{Comment: &name}))(t)
		Equal(t, nodeNames(t, e.Client, client.MatchingFields{"state": "DRAIN"}), []string{name})
		OK(t, nodes.Delete(ctx, key))
		Is(t, Err(nodes.Get(ctx, key)), client.ErrNotFound)
	}
	Equal(t, nodeNames(t, e.Client, client.MatchingFields{"state": "DYNAMIC_NORM"}), []string{"7", "16", "true", "1000.000000"}, sortedNames)
}

func TestNodeConfStaysOneNode(t *testing.T) {
	e, ctx, name := New(t), t.Context(), nodeName()
	nodes, before := client.Nodes(e.Client), nodeNames(t, e.Client)
	needsNodeCreation(t, e)
	e.DeleteLater(nodeNamed(name))
	for conf, want := range map[string]string{
		"":                                          "must start with NodeName",
		"NodeName=ALL State=CLOUD":                  "every node",
		"NodeName=DEFAULT State=CLOUD":              "reserved",
		"NodeName=@[1-2] State=CLOUD":               "exactly one",
		"NodeName=@":                                "State must be",
		"NodeName=@ State=CLOUD\nNodeName=b":        "one line",
		"NodeName=@ State=CLOUD CPUs=2 Procs=3":     "twice",
		"NodeName=@ State=CLOUD # CPUs=4":           "want Key=value",
		"NodeName=@ State=CLOUD RealMemory=010":     "leading zero",
		"NodeName=@ State=CLOUD RealMemory=2G":      "without a unit",
		"NodeName=@ State=CLOUD NodeAddr=a,b":       "exactly one",
		"NodeName=@ State=CLOUD Port=1-2":           "must be a number",
		"NodeName=@ State=CLOUD Bogus=1":            "cannot use node_conf",
		"NodeName=@ State=CLOUD Topology=none:none": "topology",
	} {
		err := Err(nodes.Create(ctx, api.V0044OpenapiCreateNodeReq{NodeConf: new(strings.ReplaceAll(conf, "@", name))}))
		if Is(t, err, client.ErrInvalid); !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", conf, err, want)
		}
	}
	Equal(t, nodeNames(t, e.Client), before)

	text := `x CPUs=9 # it's C:\`
	n := newNode(t, e, nodeName(), map[string]string{"Reason": text, "Weight": "3"})
	Equal(t, []any{n.Reason, n.Cpus, n.Weight}, []any{text, int64(1), int64(3)})

	// Slurm fits the CPUs to the sockets, and drops an unknown GRES.
	n, err := nodes.Create(ctx, api.V0044OpenapiCreateNodeReq{NodeConf: new("\uFEFFnodename=" + name + " state=external CPUs=8 Sockets=2 Gres=foo:1 NodeAddr=127.0.0.9\r\n")})
	Equal(t, refusedFields(t, err, client.ErrPartial), []string{"node_conf.cpus", "node_conf.gres"})
	Equal(t, n.Cpus, 2)
}

func TestNodeFeatures(t *testing.T) {
	e := New(t)
	key := newNode(t, e, nodeName(), map[string]string{"Features": "a,b,c"}).GetKey()
	for _, step := range []struct{ features, active, wantFeatures, wantActive []string }{
		{[]string{"a", "b"}, nil, []string{"a", "b"}, []string{"a", "b"}},
		{nil, []string{"a"}, []string{"a", "b"}, []string{"a"}},
		{[]string{"b", "007"}, nil, []string{"b", "007"}, []string{"007"}},
		{nil, []string{}, []string{"b", "007"}, []string{}},
		{[]string{}, nil, []string{}, []string{}},
	} {
		n := Must(client.Nodes(e.Client).Update(t.Context(), key, nodeUpdate{Features: step.features, FeaturesAct: step.active}))(t)
		Equal(t, [][]string{n.Features, n.ActiveFeatures}, [][]string{step.wantFeatures, step.wantActive})
	}
}

func TestNodeUpdateRefusesBeforeWriting(t *testing.T) {
	e, ctx := New(t), t.Context()
	nodes, key := client.Nodes(e.Client), newNode(t, e, nodeName(), nil).GetKey()
	for field, req := range map[string]nodeUpdate{
		"state":        {State: nodeVerb{"IDLE", "DRAIN"}},
		"state[0]":     {State: nodeVerb{"drain"}},
		"resume_after": {ResumeAfter: api.Uint32(5)},
		"features":     {Features: []string{"a,b"}},
		"features_act": {FeaturesAct: []string{"absent"}},
		"address":      {Address: []string{}},
		"hostname":     {Hostname: []string{"a[1-2]"}},
		"cpu_bind":     {CpuBind: new(int64(-1))},
	} {
		req.Comment = new("written")
		Equal(t, refusedFields(t, Err(nodes.Update(ctx, key, req)), client.ErrInvalid), []string{field})
	}
	Is(t, Err(nodes.Update(ctx, key, nodeUpdate{Reason: new("healthy"), Comment: new("written")})), client.ErrConflict)
	Is(t, Err(nodes.Update(ctx, key, nodeUpdate{State: nodeVerb{"RESUME"}})), client.ErrConflict)
	Equal(t, Must(nodes.Get(ctx, key))(t).Comment, "")

	n, err := nodes.Update(ctx, key, nodeUpdate{State: nodeVerb{"RESUME"}, Comment: new("written"), Weight: api.Uint32(9)})
	Equal(t, refusedFields(t, err, client.ErrPartial), []string{"state", "weight"})
	Equal(t, n.Comment, "written")
}

func TestNodeDrain(t *testing.T) {
	e, ctx := New(t), t.Context()
	nodes, key := client.Nodes(e.Client), newNode(t, e, nodeName(), nil).GetKey()
	Is(t, Err(nodes.Drain(ctx, key, " ")), client.ErrInvalid)
	Is(t, Err(nodes.WaitDrained(ctx, key)), client.ErrConflict)
	Equal(t, Must(nodes.Undrain(ctx, key))(t).IsUsable(), true)

	n := Must(nodes.Update(ctx, key, nodeUpdate{State: nodeVerb{"DRAIN"}, Reason: new("brief"), ResumeAfter: api.Seconds(time.Hour)}))(t)
	_, timed := n.ResumeAfter.Time()
	Equal(t, timed, true)
	n = Must(nodes.Drain(ctx, key, "new disk"))(t)
	_, timed = n.ResumeAfter.Time()
	Equal(t, []any{n.Reason, n.ReasonSetByUser, timed, n.IsDrained(), n.IsUsable()}, []any{"new disk", "root", false, true, false})
	scontrolShows(t, e, n.Name, "+DRAIN", "Reason=new disk")
	Equal(t, Must(nodes.WaitDrained(ctx, key))(t).Name, n.Name)
	Is(t, Err(nodes.Update(ctx, key, nodeUpdate{Reason: new("")})), client.ErrInvalid)

	Must(nodes.Update(ctx, key, nodeUpdate{State: nodeVerb{"DOWN"}}))(t)
	Equal(t, Must(nodes.Undrain(ctx, key))(t).State, []api.V0044NodeState{"DOWN", "EXTERNAL", "DYNAMIC_NORM"}, exceptExternal(e))
	n = Must(nodes.Update(ctx, key, nodeUpdate{State: nodeVerb{"RESUME"}}))(t)
	Equal(t, []any{n.Reason, n.State}, []any{"", inService}, exceptExternal(e))

	ended, cancel := context.WithCancel(ctx)
	cancel()
	Is(t, Err(nodes.WaitDrained(ended, key)), context.Canceled)
}

func TestNodeUpdateMany(t *testing.T) {
	e, ctx := New(t), t.Context()
	nodes, stem := client.Nodes(e.Client), nodeName()
	a, b, other := stem+"09", stem+"010", stem+"11"
	for _, name := range []string{a, b, other} {
		newNode(t, e, name, map[string]string{"Features": "x,y"})
	}
	drain := nodeUpdate{State: nodeVerb{"DRAIN"}, Reason: new("rack")}
	Is(t, Err(nodes.UpdateMany(ctx, []string{a, stem}, drain)), client.ErrNotFound)
	Is(t, Err(client.Nodes(e.As("alice")).UpdateMany(ctx, []string{a}, drain)), client.ErrForbidden)
	Is(t, Err(nodes.UpdateMany(ctx, []string{a, b}, nodeUpdate{State: nodeVerb{"RESUME"}})), client.ErrConflict)
	Equal(t, namesOfNodes(Must(nodes.UpdateMany(ctx, nil, drain))(t)), nil)
	Equal(t, nodeNames(t, e.Client, client.MatchingFields{"state": "DRAIN"}), nil)

	Equal(t, namesOfNodes(Must(nodes.UpdateMany(ctx, []string{a, b, a}, drain))(t)), []string{a, b}, sortedNames)
	Equal(t, nodeNames(t, e.Client, client.MatchingFields{"state": "DRAIN"}), []string{a, b}, sortedNames)
	scontrolShows(t, e, b, "Reason=rack")

	// Each node keeps its own inactive features.
	Must(nodes.Update(ctx, types.ObjectKey(a), nodeUpdate{FeaturesAct: []string{"x"}}))(t)
	Must(nodes.UpdateMany(ctx, []string{a, b}, nodeUpdate{Features: []string{"y", stem}}))(t)
	Equal(t, nodeNames(t, e.Client, client.MatchingFields{"active_feature": stem}), []string{a, b}, sortedNames)
	Equal(t, nodeNames(t, e.Client, client.MatchingFields{"active_feature": "y", "feature": stem}), []string{b})

	// The healthy node refuses RESUME, and with it Slurm leaves out every weight.
	list, err := nodes.UpdateMany(ctx, []string{a, other}, nodeUpdate{State: nodeVerb{"RESUME"}, Weight: api.Uint32(5)})
	Equal(t, refusedFields(t, err, client.ErrPartial), []string{a + ".weight", other + ".weight"}, sortedNames)
	Equal(t, []any{list.Items[0].State, list.Items[1].State}, []any{inService, inService}, exceptExternal(e))
}

func TestNodeInAReservation(t *testing.T) {
	e, ctx := New(t), t.Context()
	nodes, later, now := client.Nodes(e.Client), newNode(t, e, nodeName(), nil), newNode(t, e, nodeName(), nil)
	newReservation(t, e, func(r *resvReq) { r.NodeList = []string{later.Name, "c0001"} })
	Is(t, nodes.Delete(ctx, later.GetKey()), client.ErrConflict)
	OK(t, nodes.Delete(ctx, later.GetKey(), client.Cascade))

	begun := newReservation(t, e, flagged("MAINT"), func(r *resvReq) {
		r.NodeList, r.StartTime, r.Licenses = []string{now.Name}, api.Time(time.Now()), []string{"matlab:2"}
	})
	Eventually(t, "the node being reserved", func() bool {
		return len(nodeNames(t, e.Client, client.MatchingFields{"reservation": begun.Name})) == 1
	})
	now = Must(nodes.Get(ctx, now.GetKey()))(t)
	Equal(t, now.StateFlags(), []api.V0044NodeState{"EXTERNAL", "RESERVED", "MAINTENANCE", "DYNAMIC_NORM"}, exceptExternal(e))
	Equal(t, Must(client.Licenses(e.Client).Get(ctx, "matlab"))(t).Reserved, 2)
	Is(t, nodes.Delete(ctx, now.GetKey(), client.Cascade), client.ErrConflict)
}

func TestReconfigure(t *testing.T) {
	e, ctx := New(t), t.Context()
	nodes, dynamic := client.Nodes(e.Client), newNode(t, e, nodeName(), map[string]string{"Weight": "3"}).GetKey()
	t.Cleanup(func() {
		Must(nodes.Update(context.Background(), "c0008", nodeUpdate{State: nodeVerb{"UNDRAIN"}, Comment: new("")}))(t)
	})
	for _, key := range []types.ObjectKey{"c0008", dynamic} {
		Must(nodes.Update(ctx, key, nodeUpdate{State: nodeVerb{"DRAIN"}, Reason: new("r"), Comment: new("c"), Weight: api.Uint32(9), Features: []string{"z"}}))(t)
	}
	Is(t, client.Reconfigure(ctx, e.As("alice")), client.ErrForbidden)
	OK(t, client.Reconfigure(ctx, e.Client))
	n := Must(nodes.Get(ctx, "c0008"))(t)
	Equal(t, []any{n.IsDrained(), n.Reason, n.Comment, n.Weight, n.Features}, []any{true, "r", "c", int64(1), []string{"h100", "ib"}})
	n = Must(nodes.Get(ctx, dynamic))(t)
	Equal(t, []any{n.IsDrained(), n.Weight, n.Features}, []any{true, int64(3), []string{"z"}})
	Eventually(t, "n0 answering again", func() bool { return Must(nodes.Get(ctx, "n0"))(t).IsUsable() })
}

var inService = []api.V0044NodeState{"IDLE", "EXTERNAL", "DYNAMIC_NORM"}

var sortedNames = cmpopts.SortSlices(strings.Compare)
