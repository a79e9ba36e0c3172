package client

import (
	"context"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// cpuBindOff is the value that clears a node's CPU binding; Slurm ignores 0.
const cpuBindOff = 0x80000

// nodeVerbs holds what state can be in an update. The pairs are scontrol's
// POWER_DOWN_FORCE and POWER_DOWN_ASAP.
var nodeVerbs = []string{
	"DRAIN", "UNDRAIN", "DOWN", "RESUME", "FAIL", "IDLE", "FUTURE", "NOT_RESPONDING", "REBOOT_CANCELED",
	"POWER_UP", "POWER_DOWN", "POWERED_DOWN+POWER_DOWN", "POWER_DOWN+POWER_DRAIN",
}

func updateNode(ctx context.Context, c *restClient, stored *types.V0044Node, req *api.V0044UpdateNodeMsg, _ UpdateOptions) (w written[types.V0044Node], err error) {
	req.Name = nil
	if err := checkNodeUpdate(req); err != nil {
		return w, err
	}
	body, err := nodeUpdateBody(stored, *req)
	if w.skipped = len(field.Set(&body)) == 0; err != nil || w.skipped {
		return w, err
	}
	err = nodeRefusal(reply.Check(c.api.SlurmV0044PostNode(ctx, nodePath(stored.Name), body)))
	w.unmet = func(n *types.V0044Node) []string {
		return unmetNodeFields(req, n, err, slurmerr.Has(err, badTransition...))
	}
	return w, err
}

// badTransition holds the numbers with which Slurm refuses a verb.
var badTransition = []int64{2180, 2028}

func nodeRefusal(err error) error {
	if slurmerr.Has(err, badTransition...) {
		return slurmerr.Recast(err, ErrConflict, "the node's state does not allow this verb")
	}
	return err
}

func nodeVerb(req *api.V0044UpdateNodeMsg) string {
	words := make([]string, len(req.State))
	for i, s := range req.State {
		words[i] = string(s)
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), "+")
}

// checkNodeUpdate refuses what no node can take. Slurm would apply the other fields first.
func checkNodeUpdate(req *api.V0044UpdateNodeMsg) error {
	switch verb := nodeVerb(req); {
	case verb != "" && !slices.Contains(nodeVerbs, verb):
		return slurmerr.Invalid("state", "is a verb, not a set of states; want one of %s, not %s", strings.Join(nodeVerbs, ", "), verb)
	case req.ResumeAfter != api.V0044Uint32NoValStruct{} && verb != "DRAIN" && verb != "DOWN":
		return slurmerr.Invalid("resume_after", "Slurm ignores it unless state is DRAIN or DOWN")
	case req.ReasonUid != nil:
		return slurmerr.Invalid("reason_uid", "Slurm ignores it, and records the token's user")
	case deref(req.CpuBind) < 0 || deref(req.CpuBind) > math.MaxUint32-2:
		return slurmerr.Invalid("cpu_bind", "%d does not fit Slurm's 32 bits", *req.CpuBind)
	}
	var problems []error
	for _, list := range field.All[[]string](req) {
		if err := checkNodeList(list.Path, *list.Value); err != nil {
			problems = append(problems, err)
		}
	}
	return first(problems)
}

func checkNodeList(path string, list []string) error {
	switch {
	case list == nil:
	case path == "address" || path == "hostname":
		return nodeconf.CheckHost(path, strings.Join(list, ","))
	case slices.ContainsFunc(list, func(feature string) bool { return feature == "" || strings.Contains(feature, ",") }):
		return slurmerr.Invalid(path, "an entry is empty or holds a comma, where Slurm would split it")
	}
	return nil
}

// nodeUpdateBody returns what makes Slurm do to n what a checked request says.
func nodeUpdateBody(n *types.V0044Node, req api.V0044UpdateNodeMsg) (api.V0044UpdateNodeMsg, error) {
	verb := nodeVerb(&req)
	if err := checkNodeReason(n, verb, req.Reason); err != nil {
		return req, err
	}
	// Without a DRAIN to clear, UNDRAIN would stop scheduling until the node next answers, and may clear FAIL.
	if verb == "" || verb == "UNDRAIN" && !n.HasState(api.V0044NodeStateDRAIN) {
		req.State = nil
	}
	if req.CpuBind != nil && *req.CpuBind == 0 {
		req.CpuBind = new(int64(cpuBindOff))
	}
	available := req.Features
	if available == nil {
		available = n.Features
	} else if req.FeaturesAct == nil {
		// Left alone, Slurm refuses to drop an active feature, and activates the inactive ones.
		req.FeaturesAct = notAmong(available, notAmong(n.Features, n.ActiveFeatures))
	}
	if stray := notAmong(req.FeaturesAct, available); len(stray) > 0 {
		return req, slurmerr.Invalid("features_act", "%q is not among the features of %s", stray[0], n.Name)
	}
	for _, list := range []*[]string{&req.Features, &req.FeaturesAct} {
		if *list != nil && len(*list) == 0 {
			*list = []string{""} // Slurm ignores an empty list
		}
	}
	return req, nil
}

// storesReason reports whether a verb, or the lack of one, is meant to leave a reason on the node.
func storesReason(verb string) bool {
	return verb == "" || verb == "DRAIN" || verb == "DOWN" || verb == "FAIL"
}

func checkNodeReason(n *types.V0044Node, verb string, reason *string) error {
	switch {
	case reason == nil || *reason == n.Reason || !storesReason(verb):
	case *reason == "":
		return slurmerr.Invalid("reason", "Slurm clears the reason of %s only when the node returns to service", n.Name)
	case verb == "" && !n.HasState(api.V0044NodeStateDOWN, api.V0044NodeStateDRAIN, api.V0044NodeStateFAIL):
		return slurmerr.New(ErrConflict, "Slurm keeps a reason only while %s is DOWN, DRAIN or FAIL; use comment for a note", n.Name)
	}
	return nil
}

// notAmong returns the members of list that others lacks. It is never nil.
func notAmong(list, others []string) []string {
	known := sets.New(others...)
	return slices.DeleteFunc(append([]string{}, list...), known.Has)
}

// unmetNodeFields returns the fields of req that n does not reflect. State and
// topology count only after a refusal: the one moves on by itself, and Slurm respells the other.
func unmetNodeFields(req *api.V0044UpdateNodeMsg, n *types.V0044Node, refusal error, verbRefused bool) (fields []string) {
	text := func(want *string, have string) bool { return want == nil || *want == have }
	list := func(want []string, have ...string) bool {
		return want == nil || sets.New(want...).Equal(sets.New(have...))
	}
	verb := nodeVerb(req)
	for _, f := range []struct {
		name string
		met  bool
	}{
		{"address", list(req.Address, n.Address)},
		{"comment", text(req.Comment, n.Comment)},
		{"cpu_bind", req.CpuBind == nil || *req.CpuBind&^cpuBindOff == n.CpuBinding},
		{"extra", text(req.Extra, n.Extra)},
		{"features", list(req.Features, n.Features...)},
		{"features_act", list(req.FeaturesAct, n.ActiveFeatures...)},
		{"gres", req.Gres == nil || sameGres(*req.Gres, n.Gres)},
		{"hostname", list(req.Hostname, n.Hostname)},
		{"reason", !storesReason(verb) || text(req.Reason, n.Reason)},
		{"state", refusal == nil || verb == "" || !verbRefused && obeys(n, verb)},
		{"topology_str", refusal == nil || text(req.TopologyStr, n.Topology)},
		{"weight", !req.Weight.Set || req.Weight.Infinite || req.Weight.Number == n.Weight},
	} {
		if !f.met {
			fields = append(fields, f.name)
		}
	}
	return fields
}

// obeys reports whether n is in the state that a verb leads to.
func obeys(n *types.V0044Node, verb string) bool {
	switch verb {
	case "UNDRAIN":
		return !n.HasState(api.V0044NodeStateDRAIN)
	case "RESUME", "IDLE":
		return !n.HasState(api.V0044NodeStateDRAIN, api.V0044NodeStateFAIL, api.V0044NodeStateDOWN, api.V0044NodeStateFUTURE)
	}
	verb, _, _ = strings.Cut(verb, "+")
	return n.HasState(api.V0044NodeState(verb))
}
