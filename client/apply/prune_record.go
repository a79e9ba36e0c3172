package apply

import (
	"maps"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/types"
)

// record is a pruned user or account.
type record struct {
	obj types.Object
	// takes tests for the associations that Slurm deletes with it.
	takes func(*api.V0044Assoc) bool
}

func (p *planner) prunedRecords() (records []record) {
	for _, name := range slices.Sorted(maps.Keys(p.users.pruned)) {
		records = append(records, record{p.users.stored[name], accounting.Owner{User: name}.DeletedWith()})
	}
	for _, name := range slices.Sorted(maps.Keys(p.accounts.pruned)) {
		records = append(records, record{p.accounts.stored[name], accounting.Owner{Account: name}.DeletedWith()})
	}
	return records
}

// takenBy returns an association, among those that pass the test, that Slurm would delete along with a record.
func (t *tree) takenBy(r record, test func(*node) bool) *node {
	return firstOf(t.all, func(n *node) bool { return test(n) && r.takes(&n.have.V0044Assoc) })
}

// planRecordDeletes removes the records that take no association along, and returns the others.
func (p *planner) planRecordDeletes(records []record) []record {
	return slices.DeleteFunc(records, func(r record) bool {
		if p.tree.takenBy(r, existing) != nil {
			return false
		}
		step := p.add(Delete, r.obj, nil)
		if a, isAccount := r.obj.(*types.V0044Account); isAccount {
			delete(p.roles, fold(a.Name))
		}
		// Slurm cannot delete one user's wckey in any other way.
		if u, isUser := r.obj.(*types.V0044User); isUser && len(u.Wckeys) > 0 {
			var names []string
			for _, wckey := range u.Wckeys {
				names = append(names, deref(wckey.Name))
			}
			step.cascade, step.Changes = true, []Change{{Field: "wckeys", Old: listText(names), New: listText(nil)}}
		}
		return true
	})
}

// planLateDeletes comes last, when nothing refers to the records and the QoS any more.
func (p *planner) planLateDeletes(records []record) {
	for _, r := range p.planRecordDeletes(records) {
		// A pruned association that stays has its own reason.
		if n := p.tree.takenBy(r, func(n *node) bool { return n.exists && !n.pruned }); n != nil {
			p.refuse(r.obj, accounting.Bystander(n.have))
		}
	}
	// Older releases cannot delete a QoS that another preempts, so each goes before its targets.
	names := slices.Sorted(maps.Keys(p.qos.pruned))
	slices.Reverse(names)
	targetsFirst, _ := dependenciesFirst(names, p.preempts)
	for _, name := range slices.Backward(targetsFirst) {
		if p.qos.pruned[name] {
			p.add(Delete, p.qos.stored[name], nil)
		}
	}
}
