package conformance

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func coordinatorList(names ...string) api.V0044CoordList {
	list := api.V0044CoordList{}
	for _, name := range names {
		list = append(list, api.V0044Coord{Name: &name})
	}
	return list
}

// coordinatorRoles returns "name" for a direct coordinator, and "(name)" for a derived one.
func coordinatorRoles(a *types.V0044Account) []string {
	roles := []string{}
	for _, c := range a.Coordinators {
		if *c.Direct {
			roles = append(roles, *c.Name)
		} else {
			roles = append(roles, "("+*c.Name+")")
		}
	}
	slices.Sort(roles)
	return roles
}

func TestAccountLifecycle(t *testing.T) {
	e, ctx := New(t), t.Context()
	accounts := client.Accounts(e.Client)
	name := Name("Physics")
	key := types.ObjectKey(name)
	Is(t, Err(accounts.Get(ctx, key)), client.ErrNotFound)
	Is(t, Err(accounts.Update(ctx, key, api.V0044Account{Description: new("x")})), client.ErrNotFound)
	Is(t, accounts.Delete(ctx, key), client.ErrNotFound)

	accountRecord(t, e, name)
	a := Must(accounts.Get(ctx, types.ObjectKey(strings.ToUpper(name))))(t)
	Equal(t, []string{*a.Name, *a.Description, *a.Organization}, []string{name, name, name})
	Equal(t, len(a.Associations), 0)
	Is(t, Err(accounts.Create(ctx, api.V0044Account{Name: new(strings.ToLower(name))})), client.ErrAlreadyExists)

	for _, text := range []string{`it's "50%" \ off`, "two\nlines, 解析 😀", "007", `ends in \`, "", "Last"} {
		a = Must(accounts.Update(ctx, key, api.V0044Account{Description: &text}))(t)
		Equal(t, []string{*a.Description, *a.Organization}, []string{text, name})
	}
	if e.Real() {
		Equal(t, e.Run("sacctmgr", "-nP", "show", "account", name), name+"|Last|"+name)
	}
	Equal(t, len(Must(accounts.List(ctx, client.MatchingFields{"description": "Last"}))(t).Items), 1)
	OK(t, accounts.Delete(ctx, key))

	a = Must(accounts.Create(ctx, api.V0044Account{Name: &name, Description: new("")}))(t)
	Equal(t, []string{*a.Description, *a.Organization}, []string{"", name})
}

func TestAccountCoordinators(t *testing.T) {
	e, ctx := New(t), t.Context()
	accounts := client.Accounts(e.Client)
	parent := placedAccount(t, e, Name("parent"), api.V0044Assoc{})
	child := placedAccount(t, e, Name("child"), underAccount(parent))
	ann, ben := userRecord(t, e, Name("Ann")), userRecord(t, e, Name("ben"))
	update := func(account string, req api.V0044Account) (*types.V0044Account, error) {
		return accounts.Update(ctx, types.ObjectKey(account), req)
	}

	Must(update(parent, api.V0044Account{Coordinators: coordinatorList(strings.ToLower(ann))}))(t)
	a := Must(update(child, api.V0044Account{Coordinators: coordinatorList(ben)}))(t)
	Equal(t, coordinatorRoles(a), []string{"(" + ann + ")", ben})

	// Neither an update that leaves them out, nor one that sends back what was read, changes them.
	Equal(t, coordinatorRoles(Must(update(parent, api.V0044Account{Description: new("x")}))(t)), []string{ann})
	a.Description = new("y")
	OK(t, e.Client.Update(ctx, a, nil))
	Equal(t, coordinatorRoles(a), []string{"(" + ann + ")", ben})
	if e.Real() {
		Equal(t, e.Run("sacctmgr", "-nP", "show", "account", parent, "withcoord", "format=coordinators"), ann)
	}

	Is(t, Err(update(child, api.V0044Account{Coordinators: coordinatorList(Name("nobody"))})), client.ErrInvalid)
	Is(t, Err(update(child, api.V0044Account{Coordinators: coordinatorList("")})), client.ErrInvalid)
	Is(t, Err(update(child, api.V0044Account{Coordinators: coordinatorList(ann)})), client.ErrConflict)
	Must(update(parent, api.V0044Account{Coordinators: coordinatorList()}))(t)
	Equal(t, coordinatorRoles(Must(accounts.Get(ctx, a.GetKey()))(t)), []string{ben})
	Equal(t, len(Must(accounts.List(ctx, client.MatchingFields{"coordinator": ben}))(t).Items), 1)
}

func TestAccountUsersAreCoords(t *testing.T) {
	e, ctx := New(t), t.Context()
	accounts := client.Accounts(e.Client)
	name := Name("team")
	key := types.ObjectKey(name)
	e.DeleteLater(accountNamed(name))
	Must(accounts.Create(ctx, api.V0044Account{Name: &name, Flags: []api.V0044AccountFlags{"UsersAreCoords"}}))(t)
	// Slurm would leave the flag without effect on an association that comes after it.
	Equal(t, associate(t, e, name, "", api.V0044Assoc{}).Flags, []api.V0044AssocFlags{"UsersAreCoords"})
	member, boss := userRecord(t, e, Name("member")), userRecord(t, e, Name("boss"))
	associate(t, e, name, member, api.V0044Assoc{})
	Equal(t, coordinatorRoles(Must(accounts.Get(ctx, key))(t)), []string{"(" + member + ")"})

	// Any other role makes slurmdbd show the member as direct, which no write can remove.
	Must(accounts.Update(ctx, types.ObjectKey(accountRecord(t, e, Name("other"))), api.V0044Account{Coordinators: coordinatorList(member)}))(t)
	Must(accounts.Update(ctx, key, api.V0044Account{Coordinators: coordinatorList(boss)}))(t)

	Is(t, Err(accounts.Update(ctx, key, api.V0044Account{Flags: []api.V0044AccountFlags{"DELETED"}})), client.ErrInvalid)
	a := Must(accounts.Update(ctx, key, api.V0044Account{Flags: []api.V0044AccountFlags{}}))(t)
	Equal(t, len(a.Flags), 0)
	Equal(t, coordinatorRoles(a), []string{boss})
}

func TestDeletesEndTheRolesOfUsersAreCoords(t *testing.T) {
	for _, gone := range []string{"member", "account", "parent"} {
		t.Run(gone, func(t *testing.T) {
			e, ctx := New(t), t.Context()
			accounts, associations := client.Accounts(e.Client), client.Associations(e.Client)
			parent := placedAccount(t, e, Name("parent"), api.V0044Assoc{})
			team, member := placedAccount(t, e, Name("team"), underAccount(parent)), userRecord(t, e, Name("member"))
			associate(t, e, team, member, api.V0044Assoc{})
			Must(accounts.Update(ctx, types.ObjectKey(team), api.V0044Account{Flags: []api.V0044AccountFlags{"UsersAreCoords"}}))(t)
			// Any other role makes slurmdbd hold the member as a direct coordinator.
			other := accountRecord(t, e, Name("other"))
			Must(accounts.Update(ctx, types.ObjectKey(other), api.V0044Account{Coordinators: coordinatorList(member)}))(t)
			switch gone {
			case "member":
				OK(t, associations.Delete(ctx, labKey(team, member)))
			case "account":
				OK(t, accounts.Delete(ctx, types.ObjectKey(team), client.Cascade))
				accountRecord(t, e, team)
			case "parent":
				OK(t, accounts.Delete(ctx, types.ObjectKey(parent), client.Cascade))
			}
			Equal(t, len(Must(accounts.Get(ctx, types.ObjectKey(team)))(t).Coordinators), 0)
			Equal(t, coordinatorRoles(Must(accounts.Get(ctx, types.ObjectKey(other)))(t)), []string{member})
			Is(t, Err(accounts.Get(ctx, "slurm-client-scratch-account")), client.ErrNotFound)
		})
	}
}

func TestAccountDeleteNeedsCascade(t *testing.T) {
	e, ctx := New(t), t.Context()
	accounts := client.Accounts(e.Client)
	before := associationKeys(t, e)
	parent := placedAccount(t, e, Name("parent"), api.V0044Assoc{})
	child := placedAccount(t, e, Name("child"), underAccount(parent))
	associate(t, e, child, userRecord(t, e, Name("user")), api.V0044Assoc{})

	Is(t, accounts.Delete(ctx, types.ObjectKey(parent)), client.ErrConflict)
	Equal(t, len(associationKeys(t, e)), len(before)+3)
	OK(t, accounts.Delete(ctx, types.ObjectKey(parent), client.Cascade))
	Equal(t, associationKeys(t, e), before)
	Must(accounts.Get(ctx, types.ObjectKey(child)))(t)
}

func TestRootIsNeverDeleted(t *testing.T) {
	e, ctx := New(t), t.Context()
	for _, root := range []string{"root", "ROOT"} {
		Is(t, client.Accounts(e.Client).Delete(ctx, types.ObjectKey(root), client.Cascade), client.ErrInvalid)
		Is(t, client.Users(e.Client).Delete(ctx, types.ObjectKey(root), client.Cascade), client.ErrInvalid)
		Is(t, client.Associations(e.Client).Delete(ctx, labKey(root, ""), client.Cascade), client.ErrInvalid)
		Is(t, client.Associations(e.Client).Delete(ctx, labKey(root, root), client.Cascade), client.ErrInvalid)
	}
	Equal(t, associationKeys(t, e, client.MatchingFields{"account": "root"}), []types.ObjectKey{"lab/root//", "lab/root/root/"})
}

func TestAccountAndUserNames(t *testing.T) {
	e, ctx := New(t), t.Context()
	for kind, named := range map[string]func(string) types.Object{
		"account": func(name string) types.Object { return accountNamed(name) },
		"user":    func(name string) types.Object { return userNamed(name) },
	} {
		t.Run(kind, func(t *testing.T) {
			for _, name := range []string{"", "007", "null", "no", "1e3", "a,b", "a b", "o'n", "a/b", "..", "0-x", "café", strings.Repeat("x", 256)} {
				Is(t, e.Client.Create(ctx, named(name), nil), client.ErrInvalid)
			}
			long := Name(strings.Repeat("l", 42))
			for i, name := range []string{Name("first.last") + "@example.org", Name("host") + "$", strconv.Itoa(4711), long} {
				e.DeleteLater(named(name))
				OK(t, e.Client.Create(ctx, named(name), nil))
				if i == 3 {
					// The database's index covers 42 characters, so this would overwrite the other.
					Is(t, e.Client.Create(ctx, named(long+"2"), nil), client.ErrAlreadyExists)
					Is(t, e.Client.Delete(ctx, named(long+"2")), client.ErrNotFound)
				}
				Is(t, e.Client.Delete(ctx, named("0"+name)), client.ErrNotFound)
				OK(t, e.Client.Delete(ctx, named(name)))
				Is(t, e.Client.Get(ctx, types.ObjectKey(name), named("")), client.ErrNotFound)
			}
		})
	}
}

func TestAccountingPermissions(t *testing.T) {
	e, ctx := New(t), t.Context()
	mine := placedAccount(t, e, Name("mine"), api.V0044Assoc{})
	other := placedAccount(t, e, Name("other"), api.V0044Assoc{})
	userRecord(t, e, "alice")
	member := userRecord(t, e, Name("member"))
	alice, shares := e.As("alice"), api.V0044Assoc{SharesRaw: new(int64(5))}
	join := func(account string) error {
		return Err(client.Associations(alice).Create(ctx, api.V0044Assoc{Cluster: new("lab"), Account: &account, User: &member}))
	}
	setLevel := func(c client.Client, user string, level api.V0044UserAdministratorLevel) error {
		return Err(client.Users(c).Update(ctx, types.ObjectKey(user), api.V0044User{AdministratorLevel: []api.V0044UserAdministratorLevel{level}}))
	}

	Must(client.Users(alice).Get(ctx, "alice"))(t)
	Is(t, alice.Create(ctx, accountNamed(Name("new")), nil), client.ErrForbidden)
	Is(t, alice.Delete(ctx, userNamed(member)), client.ErrForbidden)
	Is(t, Err(client.Associations(alice).Update(ctx, labKey(mine, ""), shares)), client.ErrForbidden)
	Is(t, Err(client.WCKeys(alice).List(ctx)), client.ErrForbidden)
	Is(t, join(mine), client.ErrForbidden)

	Must(client.Accounts(e.Client).Update(ctx, types.ObjectKey(mine), api.V0044Account{Coordinators: coordinatorList("alice")}))(t)
	OK(t, join(mine))
	Must(client.Associations(alice).Update(ctx, labKey(mine, member), shares))(t)
	Is(t, Err(client.Associations(alice).Update(ctx, labKey(mine, ""), shares)), client.ErrForbidden)
	Is(t, join(other), client.ErrForbidden)
	OK(t, client.Associations(alice).Delete(ctx, labKey(mine, member)))

	OK(t, setLevel(e.Client, "alice", "Operator"))
	OK(t, join(other))
	Is(t, setLevel(alice, member, "Operator"), client.ErrForbidden)
	Is(t, alice.Create(ctx, clusterNamed(Name("c")), nil), client.ErrForbidden)
	OK(t, setLevel(e.Client, "alice", "Administrator"))
	OK(t, setLevel(alice, member, "Operator"))
}
