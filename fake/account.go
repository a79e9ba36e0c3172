package fake

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onAdd((*Cluster).addAccount)
	on("GET slurmdb/accounts", func(c *Cluster, r *request) response {
		return c.db.showAccounts(sortedValues(c.db.accounts), isOn(r.query, "WithAssociations"), isOn(r.query, "WithCoordinators"))
	})
	on("GET slurmdb/account/{}", func(c *Cluster, r *request) response {
		return c.db.showAccounts(oneOrNone(c.db.account(r.name)), isOn(r.query, "with_assocs"), isOn(r.query, "with_coords"))
	})
	on("POST slurmdb/accounts", withBody((*Cluster).postAccounts))
	on("DELETE slurmdb/account/{}", (*Cluster).deleteAccount)
}

type accountRow struct {
	name, description, organization string
	usersAreCoords                  bool
	coordinators                    []*userRow
}

func (db *accountTables) account(name string) *accountRow { return db.accounts[strings.ToLower(name)] }

func (db *accountTables) ensureAccount(name string) *accountRow {
	if db.account(name) == nil {
		db.accounts[strings.ToLower(name)] = &accountRow{name: name, description: name, organization: name}
	}
	return db.account(name)
}

func oneOrNone[T any](row *T) []*T {
	if row == nil {
		return nil
	}
	return []*T{row}
}

func (db *accountTables) showAccounts(rows []*accountRow, withAssocs, withCoords bool) response {
	var coordinators map[*accountRow]api.V0044CoordList
	if withCoords {
		coordinators = db.coordinators()
	}
	items := make([]api.V0044Account, len(rows))
	for i, row := range rows {
		a := accounting.NewAccount(row.name)
		a.Description, a.Organization, a.Associations = &row.description, &row.organization, api.V0044AssocShortList{}
		if row.usersAreCoords {
			a.Flags = append(a.Flags, api.V0044AccountFlagsUsersAreCoords)
		}
		if withAssocs {
			for _, assoc := range sortAssocs(db.accountAndUserAssocs(row.name)) {
				a.Associations = append(a.Associations, assoc.short())
			}
		}
		a.Coordinators = orEmpty(coordinators[row])
		items[i] = *a
	}
	return found("accounts", items)
}

func (c *Cluster) postAccounts(r *request, body *api.V0044OpenapiAccountsResp) response {
	for i := range body.Accounts {
		sent := &body.Accounts[i]
		exists := c.db.account(deref(sent.Name)) != nil
		switch {
		case sent.Name == nil || sent.Description == nil || sent.Organization == nil:
			return refusal(9200, "Unable to resolve path", "Missing required field")
		case !c.isOperator(r) && (exists || !c.isCoordinator(r)):
			return accessDenied
		case !exists && (*sent.Name == "" || *sent.Description == "" || *sent.Organization == ""):
			return failure(http.StatusInternalServerError, -1, "Unspecified error", "slurmdb_accounts_add() failed")
		}
		c.db.storeAccount(sent)
	}
	return ok(nil)
}

// storeAccount removes the coordinators that sent leaves out, but keeps the flags.
func (db *accountTables) storeAccount(sent *api.V0044Account) {
	row := db.ensureAccount(*sent.Name)
	row.description, row.organization = *sent.Description, *sent.Organization
	var users []*userRow
	for _, coordinator := range sent.Coordinators {
		if user := db.user(deref(coordinator.Name)); user != nil && !slices.Contains(users, user) {
			users = append(users, user)
		}
	}
	row.setCoordinators(users)
	on := slices.Contains(sent.Flags, api.V0044AccountFlagsUsersAreCoords)
	if !on && !slices.Contains(sent.Flags, api.V0044AccountFlagsNoUsersAreCoords) {
		return
	}
	// The flag acts through the associations, and one that is added later lacks it.
	row.usersAreCoords = on
	for _, assoc := range db.accountAssocs(row.name) {
		if assoc.Flags = []api.V0044AssocFlags{}; on {
			assoc.Flags = append(assoc.Flags, api.V0044AssocFlagsUsersAreCoords)
		}
	}
}

func (c *Cluster) deleteAccount(r *request) response {
	row := c.db.account(r.name)
	switch {
	case !c.isOperator(r):
		return accessDenied
	case row == nil:
		return notModified
	}
	assocs := c.db.deletedWithOwner(accounting.Owner{Account: row.name})
	if refused := c.checkRemoval(assocs); refused != nil {
		return *refused
	}
	c.db.remove(assocs)
	row.setCoordinators(nil)
	delete(c.db.accounts, strings.ToLower(row.name))
	return ok(payload{"removed_accounts": []string{row.name}})
}

func (c *Cluster) addAccount(obj *types.V0044Account) error {
	if deref(obj.Name) == "" {
		return errors.New("it has no name")
	}
	a := accounting.NewAccount(*obj.Name)
	field.Merge(a, &obj.V0044Account)
	a.Flags = append(a.Flags, api.V0044AccountFlagsNoUsersAreCoords)
	a.Coordinators = slices.DeleteFunc(a.Coordinators, func(c api.V0044Coord) bool { return c.Direct != nil && !*c.Direct || deref(c.Name) == "" })
	for _, coordinator := range a.Coordinators {
		c.db.ensureUser(*coordinator.Name)
	}
	c.db.storeAccount(a)
	return nil
}
