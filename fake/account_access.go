package fake

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
)

// isAdmin reports whether a request may do what only administrators may.
func (c *Cluster) isAdmin(r *request) bool {
	return r.user == accounting.Root || deref(c.db.user(r.user)).level == api.V0044UserAdministratorLevelAdministrator
}

func (c *Cluster) isOperator(r *request) bool {
	return c.isAdmin(r) || deref(c.db.user(r.user)).level == api.V0044UserAdministratorLevelOperator
}

// isCoordinator reports whether the request's user coordinates any account.
func (c *Cluster) isCoordinator(r *request) bool {
	user := c.db.user(r.user)
	return user != nil && len(c.db.coordinatedBy(user)) > 0
}

// manages reports whether a request may change the associations right below parent, which is nil for root's.
// Unlike Slurm, the fake lets a coordinator raise a limit above the parent's.
func (c *Cluster) manages(r *request, parent *assocRow) bool {
	if user := c.db.user(r.user); !c.isOperator(r) {
		return user != nil && parent != nil && slices.ContainsFunc(c.db.coordinatedBy(user), func(coord api.V0044Coord) bool {
			return c.db.account(*coord.Name) == c.db.account(*parent.Account)
		})
	}
	return true
}

func (row *accountRow) setCoordinators(users []*userRow) {
	for _, user := range row.coordinators {
		user.coordinates = without(user.coordinates, row)
	}
	row.coordinators = users
	for _, user := range users {
		user.coordinates = append(user.coordinates, row)
	}
}

// coordinators returns who coordinates each account.
func (db *accountTables) coordinators() map[*accountRow]api.V0044CoordList {
	lists := map[*accountRow]api.V0044CoordList{}
	for _, user := range db.users {
		for _, role := range db.coordinatedBy(user) {
			account := db.account(*role.Name)
			lists[account] = append(lists[account], api.V0044Coord{Name: &user.name, Direct: role.Direct})
		}
	}
	for _, list := range lists {
		slices.SortFunc(list, func(a, b api.V0044Coord) int { return strings.Compare(*a.Name, *b.Name) })
	}
	return lists
}

// coordinatedBy returns the accounts that a user coordinates: directly, through UsersAreCoords, and those below either.
func (db *accountTables) coordinatedBy(user *userRow) (roles api.V0044CoordList) {
	seen := map[*accountRow]bool{}
	add := func(account *accountRow, direct bool) {
		if !seen[account] {
			seen[account] = true
			roles = append(roles, api.V0044Coord{Name: &account.name, Direct: &direct})
		}
	}
	for _, account := range user.coordinates {
		add(account, true)
	}
	for _, row := range user.assocs {
		if len(row.parent.Flags) > 0 {
			add(db.account(*row.Account), false)
		}
	}
	for _, role := range roles {
		// Slurm looks for the name in the lineage with LIKE. Root is in none.
		below := accounting.Like("%/" + *role.Name + "/%")
		for _, cluster := range db.clusters {
			cluster.root.eachAccount(func(row *assocRow) {
				if below(*row.Lineage) {
					add(db.account(*row.Account), false)
				}
			})
		}
	}
	return roles
}

func (row *assocRow) eachAccount(visit func(*assocRow)) {
	visit(row)
	for _, child := range row.accounts {
		child.eachAccount(visit)
	}
}
