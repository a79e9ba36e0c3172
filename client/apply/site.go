package apply

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// site is accounting as it is stored, and as it is desired.
type site struct {
	tres     []types.V0044Tres
	qos      table[*types.V0044Qos]
	accounts table[*types.V0044Account]
	users    table[*types.V0044User]
	tree     tree
}

// readSite takes six lists, or two for QoS alone.
func readSite(ctx context.Context, c client.Client, onlyQos bool) (*site, error) {
	var (
		qos          types.V0044QosList
		tres         types.V0044TresList
		accounts     types.V0044AccountList
		users        types.V0044UserList
		own, inForce types.V0044AssociationList
	)
	lists := []types.ObjectList{&qos, &tres, &accounts, &users, &own, &inForce}
	if onlyQos {
		lists = lists[:2]
	}
	for _, list := range lists {
		opts := []client.ListOption{client.SkipCache}
		if list == &inForce {
			opts = append(opts, client.Inherited)
		}
		if err := c.List(ctx, list, opts...); err != nil {
			return nil, err
		}
	}
	return &site{
		tres: tres.Items, qos: newTable("QoS", qos.Items), accounts: newTable("account", accounts.Items),
		users: newTable("user", users.Items), tree: newTree(own.Items, inForce.Items),
	}, nil
}

// table holds the objects of a kind whose key is a name. The maps' keys are in lower case.
type table[P types.Object] struct {
	noun            string
	stored, desired map[string]P
	// order holds the names of the desired objects as they were given.
	order  []string
	slots  map[string]string
	pruned map[string]bool
}

func newTable[T any, P interface {
	*T
	types.Object
}](noun string, stored []T) table[P] {
	t := table[P]{noun: noun, stored: map[string]P{}, desired: map[string]P{}, slots: map[string]string{}, pruned: map[string]bool{}}
	for i := range stored {
		name := string(P(&stored[i]).GetKey())
		t.stored[strings.ToLower(name)], t.slots[accounting.Slot(name)] = &stored[i], name
	}
	return t
}

var errTwice = slurmerr.New(client.ErrInvalid, "it is given twice; Slurm ignores letter case")

// want registers a desired object. check vets the name of a new one.
func (t *table[P]) want(obj P, check func(string) error) error {
	name := string(obj.GetKey())
	lower := strings.ToLower(name)
	if _, twice := t.desired[lower]; twice {
		return errTwice
	}
	t.desired[lower], t.order = obj, append(t.order, lower)
	if _, exists := t.stored[lower]; exists {
		return nil
	}
	if other, taken := t.slots[accounting.Slot(name)]; taken {
		return slurmerr.Invalid("name", "Slurm cannot tell it from %q", other)
	}
	t.slots[accounting.Slot(name)] = name
	return check(name)
}

// final returns the named object as it is desired, or else as it is stored.
func (t *table[P]) final(name string) (obj P, found bool) {
	if obj, found = t.desired[strings.ToLower(name)]; !found {
		obj, found = t.stored[strings.ToLower(name)]
	}
	return obj, found
}

// needed checks that the object that a field names will exist.
func (t *table[P]) needed(path, name string) error {
	if _, found := t.final(name); !found {
		return slurmerr.Invalid(path, "there is no %s %q", t.noun, name)
	}
	return t.kept(path, name)
}

// kept checks that the object that a field names is not pruned.
func (t *table[P]) kept(path, name string) error {
	if t.pruned[strings.ToLower(name)] {
		return slurmerr.Invalid(path, "%s %q would be pruned; describe it too, or stop using it here", t.noun, name)
	}
	return nil
}

// storedNames returns the lower-case names of the stored objects, sorted.
func (t *table[P]) storedNames() []string { return slices.Sorted(maps.Keys(t.stored)) }
