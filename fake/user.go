package fake

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onAdd((*Cluster).addUser)
	on("GET slurmdb/users", func(c *Cluster, r *request) response {
		level := api.V0044UserAdministratorLevel(r.query.Get("admin_level"))
		return c.showUsers(r, slices.DeleteFunc(sortedValues(c.db.users), func(u *userRow) bool {
			return level != "" && level != api.V0044UserAdministratorLevelNotSet && level != u.level
		}))
	})
	on("GET slurmdb/user/{}", func(c *Cluster, r *request) response { return c.showUsers(r, oneOrNone(c.db.user(r.name))) })
	on("POST slurmdb/users", withBody((*Cluster).postUsers))
	on("DELETE slurmdb/user/{}", (*Cluster).deleteUser)
}

type userRow struct {
	name        string
	level       api.V0044UserAdministratorLevel
	assocs      []*assocRow
	coordinates []*accountRow
	wckeys      []*wckeyRow
}

func (db *accountTables) user(name string) *userRow { return db.users[strings.ToLower(name)] }

func (db *accountTables) ensureUser(name string) *userRow {
	if db.user(name) == nil {
		db.users[strings.ToLower(name)] = &userRow{name: name, level: api.V0044UserAdministratorLevelNone}
	}
	return db.user(name)
}

// defaultAssoc returns the user's default association in a cluster, or nil.
func (u *userRow) defaultAssoc(cluster string) *assocRow {
	if i := slices.IndexFunc(u.assocs, func(row *assocRow) bool { return *row.IsDefault && *row.Cluster == cluster }); i >= 0 {
		return u.assocs[i]
	}
	return nil
}

// makeDefault leaves the user's other associations with the same account as they are.
func (u *userRow) makeDefault(row *assocRow) {
	for _, other := range u.assocs {
		if *other.Cluster == *row.Cluster && other.parent != row.parent {
			other.IsDefault = new(false)
		}
	}
	row.IsDefault = new(true)
}

// showUsers works out the defaults from the lists, and so only when those are asked for.
func (c *Cluster) showUsers(r *request, rows []*userRow) response {
	withAssocs, withCoords := isOn(r.query, "with_assocs"), isOn(r.query, "with_coords")
	withWCKeys := isOn(r.query, "with_wckeys") && c.isOperator(r)
	items := make([]api.V0044User, len(rows))
	for i, row := range rows {
		u := accounting.NewUser(row.name)
		u.AdministratorLevel[0], u.Flags, u.OldName, u.Default.Qos = row.level, []api.V0044UserFlags{"NONE"}, new(""), new(int64(0))
		u.Associations, u.Coordinators, u.Wckeys = api.V0044AssocShortList{}, api.V0044CoordList{}, api.V0044WckeyList{}
		if withAssocs {
			c.showUserAssocs(u, row)
		}
		if withCoords {
			u.Coordinators = orEmpty(c.db.coordinatedBy(row))
		}
		if withWCKeys {
			showUserWCKeys(u, row)
		}
		items[i] = *u
	}
	return found("users", items)
}

func (c *Cluster) showUserAssocs(u *api.V0044User, user *userRow) {
	for _, row := range sortAssocs(slices.Clone(user.assocs)) {
		u.Associations = append(u.Associations, row.short())
		if *row.IsDefault && *u.Default.Account == "" {
			u.Default.Account = row.Account
		}
		// Slurm takes the first that it meets, not the default association's.
		if q := c.qos.byName(*row.inForce().Default.Qos); q != nil && *u.Default.Qos == 0 {
			u.Default.Qos = q.Id
		}
	}
}

func (c *Cluster) postUsers(r *request, body *api.V0044OpenapiUsersResp) response {
	for i := range body.Users {
		sent := &body.Users[i]
		user := c.db.user(deref(sent.Name))
		switch {
		case deref(sent.Name) == "":
			return refusal(9200, "Unable to resolve path", "Missing required field")
		case deref(sent.OldName) != "":
			return refusal(2036, "Requested operation not supported on this system", "the fake cannot rename users")
		case levelOf(sent) != "" && !c.isAdmin(r):
			return accessDenied
		// Users may move their own defaults, and coordinators may add users.
		case !c.isOperator(r) && (user == nil && !c.isCoordinator(r) || user != nil && user != c.db.user(r.user)):
			return accessDenied
		}
		c.db.ensureUser(*sent.Name).patch(sent)
	}
	return ok(nil)
}

func levelOf(u *api.V0044User) api.V0044UserAdministratorLevel {
	if len(u.AdministratorLevel) == 0 || u.AdministratorLevel[0] == api.V0044UserAdministratorLevelNotSet {
		return ""
	}
	return u.AdministratorLevel[0]
}

// patch ignores a default that the user does not have.
func (u *userRow) patch(sent *api.V0044User) {
	u.level = cmp.Or(levelOf(sent), u.level)
	for _, row := range u.assocs {
		if strings.EqualFold(*row.Account, deref(sent.Default.Account)) {
			u.makeDefault(row)
		}
	}
	for _, key := range u.wckeys {
		if strings.EqualFold(key.name, deref(sent.Default.Wckey)) {
			for _, other := range u.wckeys {
				other.isDefault = other == key || other.isDefault && other.cluster != key.cluster
			}
		}
	}
}

func (c *Cluster) deleteUser(r *request) response {
	user := c.db.user(r.name)
	switch {
	case !c.isOperator(r):
		return accessDenied
	case user == nil:
		return notModified
	}
	assocs := c.db.deletedWithOwner(accounting.Owner{User: user.name})
	if refused := c.checkRemoval(assocs); refused != nil {
		return *refused
	}
	c.db.remove(assocs)
	for _, account := range user.coordinates {
		account.coordinators = without(account.coordinators, user)
	}
	delete(c.db.users, strings.ToLower(user.name))
	return ok(payload{"removed_users": []string{user.name}})
}

// addUser makes up the association and the wckey that the user's defaults name.
func (c *Cluster) addUser(obj *types.V0044User) error {
	if deref(obj.Name) == "" {
		return errors.New("it has no name")
	}
	user := c.db.ensureUser(*obj.Name)
	c.addUnixUser(user.name)
	account := deref(obj.Default.Account)
	if account != "" && !slices.ContainsFunc(user.assocs, func(row *assocRow) bool { return strings.EqualFold(*row.Account, account) }) {
		c.db.ensureAssoc(clusterName, account, user.name, "")
	}
	if name := deref(obj.Default.Wckey); name != "" {
		user.ensureWCKey(c.db.ensureCluster(clusterName), name)
	}
	if user.name != accounting.Root {
		user.level = api.V0044UserAdministratorLevelNone
	}
	user.patch(&obj.V0044User)
	return nil
}
