package fake_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func sparseAssociation(account, user string, a api.V0044Assoc) *types.V0044Association {
	a.Account, a.User = &account, &user
	return &types.V0044Association{V0044Assoc: a}
}

func TestAccountingSeedsInAnyOrder(t *testing.T) {
	science := api.V0044Assoc{Qos: []string{"gold"}}
	science.Max.Tres.Per.Job = api.MustParseTres("gres/tpu=2")
	objects := []types.Object{
		&types.V0044Qos{V0044Qos: api.V0044Qos{Name: new("gold"), Priority: api.Uint32(7)}},
		&types.V0044Account{V0044Account: api.V0044Account{Name: new("science"), Coordinators: api.V0044CoordList{{Name: new("ann")}}}},
		&types.V0044Account{V0044Account: api.V0044Account{Name: new("physics"), Description: new("Physics")}},
		&types.V0044User{V0044User: api.V0044User{Name: new("ann"), Default: api.V0044User_Default{Account: new("physics"), Wckey: new("b")}}},
		&types.V0044WCKey{V0044Wckey: api.V0044Wckey{User: new("ann"), Name: new("a")}},
		sparseAssociation("science", "", science),
		sparseAssociation("physics", "", api.V0044Assoc{ParentAccount: new("science")}),
		sparseAssociation("science", "ann", api.V0044Assoc{}),
		sparseAssociation("physics", "ann", api.V0044Assoc{SharesRaw: new(int64(3))}),
	}
	for seed := range uint64(100) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		c, ctx := fake.NewClientBuilder().WithObjects(objects...).Build(), t.Context()
		a := Must(client.Associations(c).Get(ctx, "lab/physics/ann/", client.Inherited))(t)
		physics := Must(client.Accounts(c).Get(ctx, "physics"))(t)
		ann := Must(client.Users(c).Get(ctx, "ann"))(t)
		Equal(t,
			fmt.Sprintln(*a.Lineage, a.Qos, a.Max.Tres.Per.Job, *a.SharesRaw, *a.IsDefault, *physics.Description, *physics.Coordinators[0].Name,
				*ann.Default.Account, *ann.Default.Wckey, len(ann.Associations), Must(client.Qos(c).Get(ctx, "gold"))(t).Priority),
			"/science/physics/0-ann/ [gold] [gres/tpu=2] 3 true Physics ann physics b 2 7\n")
	}
}

func TestSeedingRefusesALoopOfAccounts(t *testing.T) {
	err := fake.NewCluster().Add(
		sparseAssociation("a", "", api.V0044Assoc{ParentAccount: new("b")}), sparseAssociation("b", "", api.V0044Assoc{ParentAccount: new("a")}))
	if err == nil {
		t.Fatal("the loop was accepted")
	}
}

// BenchmarkAssociationGet shows that a Get costs the same on a large site as on a small one.
func BenchmarkAssociationGet(b *testing.B) {
	for _, size := range []int{50, 5000} {
		cluster := fake.NewCluster()
		for i := range size {
			OK(b, cluster.Add(sparseAssociation("crowd", fmt.Sprint("u", i), api.V0044Assoc{})))
		}
		associations := client.Associations(cluster.Client())
		for name, key := range map[string]types.ObjectKey{"user": "lab/crowd/u7/", "account": "lab/crowd//"} {
			b.Run(fmt.Sprintf("%s/site=%d", name, size), func(b *testing.B) {
				for b.Loop() {
					Must(associations.Get(b.Context(), key))(b)
				}
			})
		}
	}
}
