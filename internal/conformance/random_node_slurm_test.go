//go:build slurm

package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func init() { generators["node"] = randomNodeCalls }

func randomNodeCalls(t *testing.T, r *rand.Rand, envs []*Env) func() call {
	needsNodeCreation(t, envs[1])
	names := []string{nodeName(), nodeName(), "007"}
	for _, e := range envs {
		for _, name := range names {
			e.DeleteLater(nodeNamed(name))
		}
	}
	return func() call {
		name, req := pick(r, append(names, names[0], strings.ToUpper(names[0]))...), randomNodeUpdate(r)
		key := types.ObjectKey(name)
		on := func(text string, run func(context.Context, client.NodeInterface) (*types.V0044Node, error)) call {
			return call{text, func(ctx context.Context, e *Env) (any, error) {
				n, err := run(ctx, client.Nodes(e.Client))
				return []any{comparableNode(n), fieldsOf(err)}, err
			}}
		}
		switch r.IntN(14) {
		case 0, 1, 2:
			conf := randomNodeConf(r, pick(r, names...))
			return on("create "+conf, func(ctx context.Context, nodes client.NodeInterface) (*types.V0044Node, error) {
				return nodes.Create(ctx, api.V0044OpenapiCreateNodeReq{NodeConf: &conf})
			})
		case 3:
			return on("delete "+name, func(ctx context.Context, nodes client.NodeInterface) (*types.V0044Node, error) {
				return nil, nodes.Delete(ctx, key)
			})
		case 4:
			return on("drain "+name, func(ctx context.Context, nodes client.NodeInterface) (*types.V0044Node, error) {
				return nodes.Drain(ctx, key, "why")
			})
		case 5, 6:
			some := subset(r, names...)
			return call{fmt.Sprint("update ", some, asJSON(req)), func(ctx context.Context, e *Env) (any, error) {
				list, err := client.Nodes(e.Client).UpdateMany(ctx, some, req)
				byName := map[string]any{"fields": fieldsOf(err)}
				for i := 0; list != nil && i < len(list.Items); i++ {
					byName[list.Items[i].Name] = comparableNode(&list.Items[i])
				}
				return byName, err
			}}
		}
		return on("update "+name+" "+asJSON(req), func(ctx context.Context, nodes client.NodeInterface) (*types.V0044Node, error) {
			return nodes.Update(ctx, key, req)
		})
	}
}

func randomNodeConf(r *rand.Rand, name string) string {
	state := pick(r, "CLOUD", "EXTERNAL", "FUTURE")
	settings := subset(r, pick(r, "CPUs=4", "CPUs=7", "CPUs=16"), pick(r, "Sockets=2", "Boards=2 SocketsPerBoard=2"), "CoresPerSocket=2",
		"ThreadsPerCore=2", pick(r, "RealMemory=1536", "RealMemory=1048576"), "Features=a,b", "Weight=0", "TmpDisk=5", "CpuBind=core")
	if state == "FUTURE" { // the others need a gres.conf
		settings = append(settings, pick(r, "", "Gres=gpu:2", "Gres=foo:1"))
	}
	return fmt.Sprintf("NodeName=%s State=%s NodeAddr=127.0.0.9 %s", name, state, strings.Join(settings, " "))
}

// randomNodeUpdate leaves out the power verbs, which Slurm follows up in its own time.
func randomNodeUpdate(r *rand.Rand) (req nodeUpdate) {
	for _, set := range []func(){
		func() { req.Comment = new(pick(r, "", "a b", "007")) },
		func() { req.Extra = new(pick(r, "", `{"a":1}`)) },
		func() { req.Reason = new(pick(r, "", "why", "because")) },
		func() { req.Features = subset(r, "a", "b", "C") },
		func() { req.FeaturesAct = subset(r, "a") },
		func() { req.Weight = pick(r, api.Uint32(0), api.Uint32(50), api.Unlimited()) },
		func() { req.Gres = new(pick(r, "", "gpu:1", "gpu:4")) },
		func() { req.CpuBind = new(pick[int64](r, 0, 2, 8)) },
		func() { req.Address = []string{pick(r, "127.0.0.7", "127.0.0.8")} },
		func() { req.TopologyStr = new(pick(r, "", "none")) },
	} {
		if r.IntN(7) == 0 {
			set()
		}
	}
	if r.IntN(3) > 0 {
		req.State = nodeVerb{pick[api.V0044UpdateNodeMsgState](r, "DRAIN", "DOWN", "FAIL", "UNDRAIN", "RESUME", "IDLE", "FUTURE")}
		if r.IntN(5) == 0 {
			req.ResumeAfter = pick(r, api.Uint32(3600), api.Unlimited())
		}
	}
	return req
}

// comparableNode leaves out clock times, the lab's port, and what depends on when a node was last asked to answer.
func comparableNode(n *types.V0044Node) *types.V0044Node {
	if n == nil {
		return nil
	}
	n.Port, n.LastBusy.Number, n.ReasonChangedAt.Number, n.ResumeAfter.Number = 0, 0, min(n.ReasonChangedAt.Number, 1), min(n.ResumeAfter.Number, 1)
	n.State = slices.DeleteFunc(n.State, func(s api.V0044NodeState) bool { return s == "NOT_RESPONDING" })
	n.Tres, _, _ = strings.Cut(n.Tres, ",gres/") // Slurm recounts them in its own time
	if n.Reason == "" {
		n.ReasonSetByUser = ""
	}
	return n
}

func fieldsOf(err error) []string {
	if e, ok := errors.AsType[*client.Error](err); ok {
		return slices.Sorted(slices.Values(e.Fields))
	}
	return nil
}

func TestFakeSiteMatchesTheLab(t *testing.T) {
	onFake, onSlurm := Fake(t), Slurm(t)
	cloudNode := func(e *Env) any { return comparableNode(Must(client.Nodes(e.Client).Get(t.Context(), "c0007"))(t)) }
	var lacking []cmp.Option
	if !onSlurm.Has(V43) {
		lacking = append(lacking, cmpopts.IgnoreFields(api.V0044Node{}, "CertFlags", "TlsCertLastRenewal"))
	}
	Equal(t, cloudNode(onFake), cloudNode(onSlurm), lacking...)
	partitions := func(e *Env) any { return Must(client.Partitions(e.Client).List(t.Context()))(t) }
	Equal(t, partitions(onFake), partitions(onSlurm))
}
