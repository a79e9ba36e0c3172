package conformance

import (
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestUserLifecycle(t *testing.T) {
	e, ctx := New(t), t.Context()
	users := client.Users(e.Client)
	type levels = []api.V0044UserAdministratorLevel
	first, second := placedAccount(t, e, Name("a"), api.V0044Assoc{}), placedAccount(t, e, Name("b"), api.V0044Assoc{})
	name := Name("Ann")
	key := types.ObjectKey(name)
	e.DeleteLater(userNamed(name))
	withDefault := func(account string) api.V0044User {
		return api.V0044User{Name: &name, Default: api.V0044User_Default{Account: &account}}
	}
	Is(t, Err(users.Create(ctx, withDefault(first))), client.ErrInvalid)
	Is(t, Err(users.Update(ctx, key, api.V0044User{})), client.ErrNotFound)
	Equal(t, Must(users.Create(ctx, api.V0044User{Name: &name, AdministratorLevel: levels{"Operator"}}))(t).AdministratorLevel, levels{"Operator"})
	Is(t, Err(users.Create(ctx, api.V0044User{Name: &name})), client.ErrAlreadyExists)

	Equal(t, *associate(t, e, first, strings.ToLower(name), api.V0044Assoc{}).IsDefault, true)
	Is(t, Err(users.Update(ctx, key, withDefault(second))), client.ErrInvalid)
	Equal(t, *associate(t, e, second, name, api.V0044Assoc{}).IsDefault, false)
	u := Must(users.Update(ctx, key, withDefault(strings.ToUpper(second))))(t)
	Equal(t, *u.Default.Account, second)
	if e.Real() {
		Equal(t, e.Run("sacctmgr", "-nP", "show", "user", name), name+"|"+second+"|Operator")
	}
	listed := Must(users.List(ctx, client.MatchingFields{"administrator_level": "Operator", "default_account": second, "account": first}))(t)
	Equal(t, listed.Items, []types.V0044User{*u})

	Is(t, Err(users.Update(ctx, key, withDefault(""))), client.ErrInvalid)
	Is(t, Err(users.Update(ctx, key, api.V0044User{OldName: new("root")})), client.ErrInvalid)
	Is(t, Err(users.Update(ctx, "root", api.V0044User{AdministratorLevel: levels{"None"}})), client.ErrInvalid)
	u.AdministratorLevel = levels{}
	OK(t, e.Client.Update(ctx, u, nil))
	Equal(t, u.AdministratorLevel, levels{"None"})

	Is(t, users.Delete(ctx, key), client.ErrConflict)
	OK(t, users.Delete(ctx, key, client.Cascade))
	Equal(t, associationKeys(t, e, client.MatchingFields{"user": name}), []types.ObjectKey{})
}

func TestUserCanBeCreatedAgain(t *testing.T) {
	e, ctx := New(t), t.Context()
	users := client.Users(e.Client)
	name := userRecord(t, e, Name("back")+"@example.org")
	if e.Real() {
		// slurmdbd keeps the row of a user who is older than a day.
		e.Run("mariadb", "--socket=/lab/"+e.Config.Server[strings.LastIndex(e.Config.Server, ":")+1:]+"/db.sock", "slurm_acct_db",
			"-e", "update user_table set creation_time=1 where name='"+name+"'")
	}
	for _, level := range []api.V0044UserAdministratorLevel{"Operator", "None"} {
		OK(t, users.Delete(ctx, types.ObjectKey(name)))
		u := Must(users.Create(ctx, api.V0044User{Name: &name, AdministratorLevel: []api.V0044UserAdministratorLevel{level}}))(t)
		Equal(t, u.AdministratorLevel[0], level)
		Equal(t, len(u.Wckeys)+len(u.Associations), 0)
	}
}

func TestWCKeyLifecycle(t *testing.T) {
	e, ctx := New(t), t.Context()
	wckeys := client.WCKeys(e.Client)
	ann, ben := userRecord(t, e, Name("ann")), userRecord(t, e, Name("ben"))
	shared, own := Name("shared"), Name("Own")
	create := func(cluster, user, name string) error {
		return Err(wckeys.Create(ctx, api.V0044Wckey{Cluster: &cluster, User: &user, Name: &name}))
	}
	OK(t, create("lab", ann, shared))
	OK(t, create("lab", ann, own))
	OK(t, create("lab", ben, shared))
	Is(t, create("LAB", ann, strings.ToLower(own)), client.ErrAlreadyExists)
	for _, bad := range [][3]string{{"nowhere", ann, own}, {"lab", Name("nobody"), own}, {"lab", ann, "007"}, {"", ann, own}} {
		Is(t, create(bad[0], bad[1], bad[2]), client.ErrInvalid)
	}
	Equal(t, len(Must(wckeys.List(ctx, client.MatchingFields{"cluster": "lab", "name": shared}))(t).Items), 2)

	Equal(t, *Must(client.Users(e.Client).Get(ctx, types.ObjectKey(ann)))(t).Default.Wckey, shared)
	u := Must(client.Users(e.Client).Update(ctx, types.ObjectKey(ann), api.V0044User{Default: api.V0044User_Default{Wckey: &own}}))(t)
	Equal(t, *u.Default.Wckey, own)
	if e.Real() {
		Equal(t, e.Run("sacctmgr", "-nP", "show", "user", ann, "format=defaultwckey"), own)
	}
	Is(t, e.Client.Delete(ctx, u), client.ErrConflict)

	Is(t, wckeys.Delete(ctx, types.WCKeyKey("lab", ben, own)), client.ErrNotFound)
	Is(t, wckeys.Delete(ctx, types.WCKeyKey("lab", ann, shared)), client.ErrConflict)
	OK(t, wckeys.Delete(ctx, types.WCKeyKey("lab", ann, shared), client.Cascade))
	Is(t, Err(wckeys.Get(ctx, types.WCKeyKey("lab", ben, shared))), client.ErrNotFound)
	OK(t, wckeys.Delete(ctx, types.WCKeyKey("lab", ann, own)))
}

func TestClusterLifecycle(t *testing.T) {
	e, ctx := New(t), t.Context()
	clusters := client.Clusters(e.Client)
	Equal(t, *Must(clusters.Get(ctx, "LAB"))(t).Controller.Host, "127.0.0.1")
	Is(t, clusters.Delete(ctx, "lab"), client.ErrConflict)
	for _, name := range []string{"Upper", "007", strings.Repeat("x", 41)} {
		Is(t, e.Client.Create(ctx, clusterNamed(name), nil), client.ErrInvalid)
	}

	name := Name("second")
	e.DeleteLater(clusterNamed(name))
	c := Must(clusters.Create(ctx, api.V0044ClusterRec{Name: &name}))(t)
	Is(t, e.Client.Create(ctx, c, nil), client.ErrAlreadyExists)
	Is(t, e.Client.Update(ctx, c, nil), client.ErrUnsupported)
	Equal(t, len(Must(clusters.List(ctx))(t).Items), 2)

	// Ids repeat across clusters, so a delete must stay in its own.
	account := placedAccount(t, e, Name("both"), api.V0044Assoc{})
	inLab := associationKeys(t, e, client.MatchingFields{"cluster": "lab"})
	there := associate(t, e, account, "", api.V0044Assoc{Cluster: &name})
	Is(t, clusters.Delete(ctx, c.GetKey()), client.ErrConflict)
	OK(t, e.Client.Delete(ctx, there))
	OK(t, clusters.Delete(ctx, c.GetKey()))
	Equal(t, associationKeys(t, e), inLab)
}

func TestTresHidesThePlaceholder(t *testing.T) {
	e := New(t)
	Is(t, Err(client.Tres(e.Client).Get(t.Context(), "dynamic_offset")), client.ErrNotFound)
	Equal(t, *Must(client.Tres(e.Client).Get(t.Context(), "gres/gpu"))(t).Id, 1001)
}
