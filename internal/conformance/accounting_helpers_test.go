package conformance

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/field"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func accountNamed(name string) *types.V0044Account {
	return &types.V0044Account{V0044Account: api.V0044Account{Name: &name}}
}

func userNamed(name string) *types.V0044User {
	return &types.V0044User{V0044User: api.V0044User{Name: &name}}
}

func clusterNamed(name string) *types.V0044Cluster {
	return &types.V0044Cluster{V0044ClusterRec: api.V0044ClusterRec{Name: &name}}
}

// labKey returns the key of an association without a partition in the test's cluster.
func labKey(account, user string) types.ObjectKey {
	return types.AssociationKey("lab", account, user, "")
}

// accountRecord creates an account without an association, and deletes it when the test ends.
func accountRecord(t *testing.T, e *Env, name string) string {
	t.Helper()
	e.DeleteLater(accountNamed(name))
	OK(t, e.Client.Create(t.Context(), accountNamed(name), nil))
	return name
}

// userRecord is accountRecord for a user. Make users after accounts, so that they go first.
func userRecord(t *testing.T, e *Env, name string) string {
	t.Helper()
	e.DeleteLater(userNamed(name))
	OK(t, e.Client.Create(t.Context(), userNamed(name), nil))
	return name
}

// placedAccount creates an account with an association that has the given settings.
func placedAccount(t *testing.T, e *Env, name string, settings api.V0044Assoc) string {
	t.Helper()
	associate(t, e, accountRecord(t, e, name), "", settings)
	return name
}

func associate(t *testing.T, e *Env, account, user string, settings api.V0044Assoc) *types.V0044Association {
	t.Helper()
	settings.Cluster, settings.Account, settings.User = new(cmp.Or(orZero(settings.Cluster), "lab")), &account, &user
	return Must(client.Associations(e.Client).Create(t.Context(), settings))(t)
}

func underAccount(parent string) api.V0044Assoc { return api.V0044Assoc{ParentAccount: &parent} }

func orZero[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}

func associationKeys(t *testing.T, e *Env, opts ...client.ListOption) []types.ObjectKey {
	t.Helper()
	keys := []types.ObjectKey{}
	for _, a := range Must(client.Associations(e.Client).List(t.Context(), opts...))(t).Items {
		keys = append(keys, a.GetKey())
	}
	slices.Sort(keys)
	return keys
}

// showAssociation returns sacctmgr's view of an association's own settings.
func showAssociation(e *Env, account, user, format string) string {
	return e.Run("sacctmgr", "-nP", "show", "assoc", "woplimits", "withrawqoslevel", "where", "account="+account, "user="+user, "format="+format)
}

// randomLimits sets a random part of an association's limits.
func randomLimits(r *rand.Rand) api.V0044Assoc {
	var a api.V0044Assoc
	density := pick(r, 0.05, 0.3, 0.9)
	for _, limit := range field.All[api.V0044Uint32NoValStruct](&a) {
		if r.Float64() < density {
			*limit.Value = pick(r, api.Unlimited(), api.Uint32(0), api.Uint32(r.IntN(5000)), api.Uint32(math.MaxInt32))
		}
	}
	for _, list := range field.All[api.V0044TresList](&a) {
		if r.Float64() < density {
			entries := subset(r, fmt.Sprint("cpu=", r.IntN(3)), "MEM=512G", "node=4", "gres/GPU=8", "fs/disk=1P", "billing=-1")
			*list.Value = api.MustParseTres(strings.Join(entries, ","))
		}
	}
	if r.Float64() < density {
		a.SharesRaw = new(pick[int64](r, 0, 1, 50, math.MaxInt32))
	}
	return a
}
