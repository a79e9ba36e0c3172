package apply

import (
	"cmp"
	"context"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

// Export describes every QoS, user, account and association, so that their plan is empty. It leaves out
// what is Slurm's default or Slurm's own, such as ids, and so the objects also apply to another site.
// Their order is stable. Package manifest writes them to a file.
func Export(ctx context.Context, c client.Client) ([]types.Object, error) {
	s, err := readSite(ctx, c, false)
	if err != nil {
		return nil, err
	}
	p := &planner{site: s}
	p.readRoles()
	var objects []types.Object
	for _, name := range s.qos.storedNames() {
		if !accounting.IsScratch(name) {
			objects = append(objects, exportQos(s.qos.stored[name]))
		}
	}
	for _, name := range s.users.storedNames() {
		objects = append(objects, exportUser(s.users.stored[name]))
	}
	for _, name := range s.accounts.storedNames() {
		if !accounting.IsScratch(name) {
			objects = append(objects, exportAccount(s.accounts.stored[name], p.roles[name]))
		}
	}
	slices.SortFunc(s.tree.all, func(a, b *node) int {
		return cmp.Or(strings.Compare(a.cluster, b.cluster), strings.Compare(deref(a.have.Lineage), deref(b.have.Lineage)))
	})
	for _, n := range s.tree.all {
		objects = append(objects, exportAssociation(n))
	}
	for _, obj := range objects {
		object.Stamp(obj, object.Kind(obj))
	}
	return objects, nil
}

func exportQos(stored *types.V0044Qos) *types.V0044Qos {
	q := stored.DeepCopy()
	q.Id, q.Preempt.List = nil, slices.DeleteFunc(q.Preempt.List, accounting.IsScratch)
	slices.Sort(q.Preempt.List)
	field.DropEqual(accounting.NewQos(), &q.V0044Qos)
	dropTresIDs(&q.V0044Qos)
	return q
}

func exportUser(stored *types.V0044User) *types.V0044User {
	u := api.V0044User{Name: stored.Name, AdministratorLevel: stored.AdministratorLevel}
	field.DropEqual(&api.V0044User{AdministratorLevel: defaultLevel(fold(u.Name))}, &u)
	return &types.V0044User{V0044User: u}
}

func exportAccount(stored *types.V0044Account, r *roles) *types.V0044Account {
	a := api.V0044Account{Description: stored.Description, Organization: stored.Organization, Flags: stored.Flags}
	field.DropEqual(defaultAccount(deref(stored.Name)), &a)
	a.Name = stored.Name
	for _, name := range append(except(r.direct, r.doubtful), r.hidden...) {
		a.Coordinators = append(a.Coordinators, api.V0044Coord{Name: &name})
	}
	return &types.V0044Account{V0044Account: a}
}

func exportAssociation(n *node) *types.V0044Association {
	a := n.have.V0044Assoc.DeepCopy()
	a.Id, a.Lineage, a.Accounting, a.Flags = nil, nil, nil, nil
	defaults := accounting.NewAssociation("", "", "", "")
	defaults.IsDefault, defaults.ParentAccount = new(false), new("")
	field.DropEqual(defaults, a)
	if n.now.edited() {
		a.Qos = append([]string{}, n.accessNow().qos...)
	}
	slices.Sort(a.Qos)
	dropTresIDs(a)
	return &types.V0044Association{V0044Assoc: *a}
}

func dropTresIDs[R any](v *R) {
	for _, list := range field.All[api.V0044TresList](v) {
		for i := range *list.Value {
			(*list.Value)[i].Id = nil
		}
	}
}
