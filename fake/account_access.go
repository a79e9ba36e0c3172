package fake

import (
	"slices"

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

// usersAreCoords reports whether an account's association, or one above it, has that flag.
func (row *assocRow) usersAreCoords() bool {
	return row != nil && (len(row.Flags) > 0 || row.parent.usersAreCoords())
}

// coordList collects names, each with the first role that it is given.
type coordList struct {
	list api.V0044CoordList
	seen map[string]bool
}

func newCoordList() *coordList { return &coordList{api.V0044CoordList{}, map[string]bool{}} }

func (l *coordList) add(name string, direct bool) {
	if !l.seen[name] {
		l.seen[name] = true
		l.list = append(l.list, api.V0044Coord{Name: &name, Direct: &direct})
	}
}

// coordinatorsOf returns an account's direct coordinators, and those that it gets from above or through UsersAreCoords.
func (db *accountTables) coordinatorsOf(account *accountRow) api.V0044CoordList {
	coords := newCoordList()
	for _, user := range account.coordinators {
		coords.add(user.name, true)
	}
	for _, own := range db.accountAssocs(account.name) {
		// Root's coordinators do not reach further down.
		for row := own; row == own || row != nil && row.parent != nil; row = row.parent {
			for _, user := range db.account(*row.Account).coordinators {
				coords.add(user.name, false)
			}
			if row.usersAreCoords() {
				for _, member := range row.users {
					coords.add(db.user(*member.User).name, false)
				}
			}
		}
	}
	return coords.list
}

// coordinatedBy is the inverse of coordinatorsOf.
func (db *accountTables) coordinatedBy(user *userRow) api.V0044CoordList {
	coords := newCoordList()
	var tops []*assocRow
	for _, account := range user.coordinates {
		coords.add(account.name, true)
		tops = append(tops, db.accountAssocs(account.name)...)
	}
	for _, row := range user.assocs {
		if row.parent.usersAreCoords() {
			tops = append(tops, row.parent)
		}
	}
	for i := 0; i < len(tops); i++ {
		coords.add(db.account(*tops[i].Account).name, false)
		if tops[i].parent != nil {
			tops = append(tops, tops[i].accounts...)
		}
	}
	return coords.list
}
