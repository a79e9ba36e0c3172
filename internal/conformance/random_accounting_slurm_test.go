//go:build slurm

package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func init() { generators["accounting"] = randomAccountingCalls }

// randomSite holds the names that a sequence draws from.
type randomSite struct {
	r                              *rand.Rand
	clusters, accounts, users, qos []string
	// flags makes a sequence use UsersAreCoords in the place of coordinators. Whom slurmdbd
	// then lists, and as what, depends on when it last filled its cache, so that is not compared.
	flags bool
	// hasUserQos says that the API version shows a user's default QoS.
	hasUserQos bool
}

func randomAccountingCalls(t *testing.T, r *rand.Rand, envs []*Env) func() call {
	a, u := Name("a"), Name("u")
	s := randomSite{
		r: r, hasUserQos: envs[1].Has(V44), flags: r.IntN(3) == 0, clusters: []string{"lab", "lab", "lab", "lab", "lab", Name("m")},
		// Slurm takes the third for a pattern that matches the second.
		accounts: []string{a, a + "-x", a + "_x", Name("B")},
		users:    []string{u, u + "@example.org", Name("V")},
		qos:      []string{"normal", Name("p"), Name("Q")},
	}
	for _, e := range envs {
		for _, name := range s.qos[1:] {
			newQos(t, e, api.V0044Qos{Name: &name})
		}
		for _, name := range slices.Backward(s.accounts) {
			e.DeleteLater(accountNamed(name))
		}
		for _, name := range s.users {
			e.DeleteLater(userNamed(name))
		}
		e.DeleteLater(clusterNamed(s.clusters[5]))
		for _, name := range s.accounts[:3] {
			OK(t, e.Client.Create(t.Context(), accountNamed(name), nil))
			associate(t, e, name, "", api.V0044Assoc{})
		}
		for _, name := range s.users[:2] {
			OK(t, e.Client.Create(t.Context(), userNamed(name), nil))
			associate(t, e, s.accounts[0], name, api.V0044Assoc{})
		}
	}
	return s.next
}

func (s randomSite) next() call {
	obj := pick(s.r, s.association, s.association, s.association, s.association, s.association, s.account, s.account, s.user, s.wckey)()
	if s.r.IntN(25) == 0 {
		obj = clusterNamed(s.clusters[5])
	}
	verb := pick(s.r, "create", "create", "create", "create", "update", "update", "update", "update", "get", "list", "delete")
	read, cascade := pick[client.GetOption](s.r, client.SkipCache, client.Inherited), pick[client.DeleteOption](s.r, nil, client.Cascade)
	if a, ok := obj.(*types.V0044Association); ok && verb == "create" {
		a.Comment = pick(s.r, nil, new("it's \"50%\" \\ 解析"))
	}
	return call{verb + " " + object.Kind(obj) + " " + string(obj.GetKey()) + " " + asJSON([]any{read, cascade, obj}), func(ctx context.Context, e *Env) (any, error) {
		own := obj.DeepCopyObject().(types.Object)
		var err error
		switch verb {
		case "create":
			err = e.Client.Create(ctx, own, nil)
		case "update":
			err = e.Client.Update(ctx, own, nil)
		case "get":
			err = e.Client.Get(ctx, own.GetKey(), own, read)
		case "delete":
			if err := e.Client.Delete(ctx, own, cascade); err != nil {
				return nil, err
			}
			return s.list(ctx, e, &types.V0044AssociationList{}, nil)
		default:
			return s.list(ctx, e, object.NewList(obj), read.(client.ListOption))
		}
		return s.portable(own), err
	}}
}

// list leaves out the test's cluster, whose nodes other tests change.
func (s randomSite) list(ctx context.Context, e *Env, list types.ObjectList, opt client.ListOption) (any, error) {
	err := e.Client.List(ctx, list, opt)
	byKey := map[types.ObjectKey]any{}
	for _, obj := range object.Objects(list) {
		if obj.GetKey() != "lab" {
			byKey[obj.GetKey()] = s.portable(obj)
		}
	}
	return byKey, err
}

func (s randomSite) name(from []string) *string {
	return new(pick(s.r, pick(s.r, from...), pick(s.r, from...), pick(s.r, from...), from[0], from[0]))
}

func (s randomSite) association() types.Object {
	a := randomLimits(s.r)
	a.Cluster, a.Account = s.name(s.clusters), s.name(s.accounts)
	if s.r.IntN(5) < 3 {
		a.User, a.Partition = s.name(s.users), sometimes(s.r, 3, new(pick(s.r, "main", "cloud")))
		a.IsDefault = sometimes(s.r, 4, new(s.r.IntN(5) > 0))
	} else {
		a.ParentAccount = sometimes(s.r, 2, new(pick(s.r, "", *s.name(s.accounts), strings.ToUpper(*s.name(s.accounts)))))
	}
	a.Qos = sometimes(s.r, 3, subset(s.r, s.qos...))
	a.Default.Qos = sometimes(s.r, 4, new(pick(s.r, "", "NORMAL", pick(s.r, s.qos...))))
	return &types.V0044Association{V0044Assoc: a}
}

func (s randomSite) account() types.Object {
	a := accountNamed(*s.name(s.accounts))
	text := func() *string { return sometimes(s.r, 2, new(pick(s.r, "", "Physics", "physics", "it's \\ \n解析"))) }
	a.Description, a.Organization = text(), text()
	if s.flags {
		a.Flags = sometimes(s.r, 2, subset(s.r, api.V0044AccountFlagsUsersAreCoords))
	} else if s.r.IntN(2) == 0 {
		a.Coordinators = api.V0044CoordList{}
		for _, name := range subset(s.r, s.users...) {
			a.Coordinators = append(a.Coordinators, api.V0044Coord{Name: &name})
		}
	}
	return a
}

func (s randomSite) user() types.Object {
	u := userNamed(pick(s.r, s.users...))
	u.AdministratorLevel = sometimes(s.r, 2, []api.V0044UserAdministratorLevel{pick[api.V0044UserAdministratorLevel](s.r, "None", "Operator", "Administrator")})
	u.Default.Account, u.Default.Wckey = sometimes(s.r, 3, s.name(s.accounts)), sometimes(s.r, 5, new(pick(s.r, "k1", "K2")))
	return u
}

func (s randomSite) wckey() types.Object {
	return &types.V0044WCKey{V0044Wckey: api.V0044Wckey{Cluster: s.name(s.clusters), User: s.name(s.users), Name: new(pick(s.r, "k1", "k2"))}}
}

// portable returns an object's JSON without the ids of its rows, and with its lists sorted.
func (s randomSite) portable(obj types.Object) any {
	var tree any
	if err := json.Unmarshal([]byte(asJSON(obj)), &tree); err != nil {
		panic(err)
	}
	var clean func(any)
	clean = func(node any) {
		switch node := node.(type) {
		case map[string]any:
			delete(node, "id")
			if _, isID := node["qos"].(float64); isID && !s.hasUserQos {
				delete(node, "qos")
			}
			delete(node, "select_plugin") // always empty, and gone in v0.0.45
			if s.flags {
				delete(node, "coordinators")
			}
			if id, ok := node["qos"].(float64); ok {
				node["qos"] = id != 0
			}
			for _, child := range node {
				clean(child)
			}
		case []any:
			for _, child := range node {
				clean(child)
			}
			slices.SortFunc(node, func(a, b any) int { return cmp.Compare(asJSON(a), asJSON(b)) })
		}
	}
	clean(tree)
	return tree
}
