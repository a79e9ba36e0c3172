package conformance

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/internal/field"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// sitePool draws random sites from one set of names, so that each site changes, moves and drops the objects of the last.
type sitePool struct {
	r                    *rand.Rand
	prefix, cluster      string
	qos, accounts, users []string
	// fixedPreempts says that the API version cannot empty a preempt list, so every QoS preempts just normal.
	fixedPreempts bool
	// plain leaves out partitions, since Slurm 24.11 refuses to delete their associations with a user's default account.
	plain bool
	// shallow says that the API version cannot move an account with others below it, so only one has any, and it stays.
	shallow bool
}

func newSitePool(t *testing.T, e *Env, seed uint64) *sitePool {
	s := &sitePool{r: rand.New(rand.NewPCG(seed, 4)), prefix: Name("s"), cluster: Name("m"), fixedPreempts: !e.Has(V43), shallow: !e.Has(V44), plain: e.Release() == "24.11"}
	names := func(suffixes ...string) []string {
		for i := range suffixes {
			suffixes[i] = s.prefix + suffixes[i]
		}
		return suffixes
	}
	s.qos, s.accounts, s.users = names("p", "q", "R"), names("a", "b", "c_1", "D"), names("u", "v@example.org", "w")
	e.DeleteLater(clusterNamed(s.cluster))
	OK(t, e.Client.Create(t.Context(), clusterNamed(s.cluster), nil))
	t.Cleanup(func() {
		root := &types.V0044Association{V0044Assoc: api.V0044Assoc{Cluster: &s.cluster, Account: new("root")}}
		OK(t, Must(apply.NewPlan(context.Background(), e.Client, []types.Object{root}, s.scope()))(t).Execute(context.Background()))
	})
	return s
}

func (s *sitePool) scope() apply.Prune {
	mine := []string{s.prefix + "*"}
	return apply.Prune{Qos: mine, Accounts: mine, Users: mine, Associations: []string{"*/" + mine[0]}}
}

// wantedSite is a sound site.
type wantedSite struct {
	objects []types.Object
	// access holds the QoS in force, by association.
	access map[types.ObjectKey][]string
}

// most returns most of the names, shuffled.
func (s *sitePool) most(names []string) (some []string) {
	for _, i := range s.r.Perm(len(names)) {
		if s.r.IntN(7) > 0 {
			some = append(some, names[i])
		}
	}
	return some
}

func (s *sitePool) next() *wantedSite {
	w := &wantedSite{access: map[types.ObjectKey][]string{}}
	qos, accounts, users := []string{"normal"}, s.most(s.accounts), s.most(s.users)
	for _, name := range s.most(s.qos) {
		q := s.randomQos(qos...)
		q.Name, qos = &name, append(qos, name)
		w.objects = append(w.objects, q)
	}
	for _, name := range accounts {
		w.objects = append(w.objects, s.randomAccount(name, users))
	}
	rows := slices.Concat(s.tree(w, "lab", qos, accounts, users), s.tree(w, s.cluster, qos, sometimes(s.r, 3, accounts[:len(accounts)/2]), users))
	for _, name := range users {
		u := userNamed(name)
		u.AdministratorLevel = sometimes(s.r, 2, s.level())
		if mine := slices.DeleteFunc(slices.Clone(rows), func(a *types.V0044Association) bool { return orZero(a.User) != name }); len(mine) > 0 {
			switch row := pick(s.r, mine...); s.r.IntN(3) {
			case 0:
				u.Default.Account = row.Account
			case 1:
				row.IsDefault = new(true)
			}
		}
		w.objects = append(w.objects, u)
	}
	s.r.Shuffle(len(w.objects), func(i, j int) { w.objects[i], w.objects[j] = w.objects[j], w.objects[i] })
	return w
}

// tree describes root too, but only in the pool's own cluster.
func (s *sitePool) tree(w *wantedSite, cluster string, qos, accounts, users []string) (rows []*types.V0044Association) {
	type inForce struct {
		account, defaultQos string
		qos                 []string
	}
	add := func(account, user, partition string, parent inForce) inForce {
		a := s.randomLimits()
		a.Cluster, a.Account, a.User, a.Partition = &cluster, &account, &user, &partition
		if user == "" && account != "root" {
			a.ParentAccount = &parent.account
		}
		own := inForce{account, parent.defaultQos, parent.qos}
		if a.Qos = sometimes(s.r, 2, subset(s.r, qos...)); len(a.Qos) > 0 {
			own.qos = a.Qos
		}
		if s.r.IntN(3) == 0 || own.defaultQos != "" && !slices.Contains(own.qos, own.defaultQos) {
			own.defaultQos = pick(s.r, own.qos...)
			a.Default.Qos = new(own.defaultQos)
		}
		a.Comment = sometimes(s.r, 10, new("made by apply"))
		rows, w.objects, w.access[a.GetKey()] = append(rows, a), append(w.objects, a), own.qos
		return own
	}
	parents := []inForce{{account: "root", qos: []string{"normal"}}}
	if cluster != "lab" {
		parents[0] = add("root", "", "", parents[0])
	}
	for _, account := range accounts {
		parent := pick(s.r, append(parents, parents[len(parents)-1])...)
		own := add(account, "", "", parent)
		if !s.shallow || account == s.accounts[0] {
			parents = append(parents, own)
		}
		for _, user := range users {
			switch {
			case s.r.IntN(5) < 3:
			case s.plain:
				add(account, user, "", own)
			case user == s.users[2]:
				// Slurm cannot drop an association and keep the same user's with a partition, so this one never has both.
				add(account, user, pick(s.r, "", "main"), own)
			default:
				if add(account, user, "", own); s.r.IntN(4) == 0 {
					add(account, user, pick(s.r, "main", "cloud"), own)
				}
			}
		}
	}
	return rows
}

func (s *sitePool) level() []api.V0044UserAdministratorLevel {
	return []api.V0044UserAdministratorLevel{pick[api.V0044UserAdministratorLevel](s.r, "None", "Operator", "Administrator")}
}

func (s *sitePool) randomAccount(name string, users []string) *types.V0044Account {
	a := accountNamed(name)
	a.Description, a.Organization = sometimes(s.r, 2, new(pick(s.r, "Physics", "it's 解析", ""))), sometimes(s.r, 3, new("Science"))
	a.Flags = s.accountFlags(6)
	for _, user := range sometimes(s.r, 3, subset(s.r, users...)) {
		a.Coordinators = append(a.Coordinators, api.V0044Coord{Name: &user})
	}
	return a
}

func (s *sitePool) accountFlags(oneIn int) []api.V0044AccountFlags {
	return sometimes(s.r, oneIn, []api.V0044AccountFlags{api.V0044AccountFlagsUsersAreCoords})
}

func (s *sitePool) randomQos(preemptable ...string) *types.V0044Qos {
	q := &types.V0044Qos{V0044Qos: randomQos(s.r, preemptable...)}
	if s.fixedPreempts {
		q.Preempt.List = []string{"normal"}
	}
	q.Description = sometimes(s.r, 2, new(pick(s.r, "", "GPU jobs", "007")))
	q.Preempt.Mode = sometimes(s.r, 2, []api.V0044QosPreemptMode{pick[api.V0044QosPreemptMode](s.r, "REQUEUE", "CANCEL", "SUSPEND")})
	keepPrintable(q)
	return q
}

func (s *sitePool) randomLimits() *types.V0044Association {
	a := &types.V0044Association{V0044Assoc: randomLimits(s.r)}
	keepPrintable(a)
	return a
}

// keepPrintable leaves out the values that sacctmgr would round, or print as INVALID.
func keepPrintable[T any](obj *T) {
	for _, limit := range field.All[api.V0044Uint32NoValStruct](obj) {
		limit.Value.Number %= 100000
	}
	for _, list := range field.All[api.V0044TresList](obj) {
		*list.Value = slices.DeleteFunc(*list.Value, func(tres api.V0044Tres) bool { return tres.Key() == "fs/disk" })
	}
}
