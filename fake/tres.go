package fake

import (
	"errors"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onNew(func(c *Cluster) { c.tres = slices.Clone(builtInTres) })
	onAdd((*Cluster).addTres)
	on("GET slurmdb/tres", func(c *Cluster, _ *request) response { return found("TRES", c.tres) })
}

var builtInTres = []api.V0044Tres{
	newTres(1, "cpu"), newTres(2, "mem"), newTres(3, "energy"), newTres(4, "node"), newTres(5, "billing"),
	newTres(6, "fs/disk"), newTres(7, "vmem"), newTres(8, "pages"), newTres(1000, "dynamic_offset"),
	newTres(1001, "gres/gpu"), newTres(1002, "gres/gpumem"), newTres(1003, "gres/gpuutil"),
}

func newTres(id int64, key string) api.V0044Tres {
	kind, name, _ := strings.Cut(key, "/")
	return api.V0044Tres{Id: &id, Type: &kind, Name: &name, Count: new(int64(0))}
}

func (c *Cluster) addTres(t *types.V0044Tres) error {
	if deref(t.Type) == "" {
		return errors.New("it has no type")
	}
	c.trackTres(t.Key())
	return nil
}

// trackTres makes accounting track a resource, if it does not yet.
func (c *Cluster) trackTres(key string) {
	if !slices.ContainsFunc(c.tres, func(t api.V0044Tres) bool { return strings.EqualFold(t.Key(), key) }) {
		c.tres = append(c.tres, newTres(*c.tres[len(c.tres)-1].Id+1, key))
	}
}

// resolveTres returns the tracked resource that an entry means. Its id wins over its type and name.
func (c *Cluster) resolveTres(entry api.V0044Tres) (api.V0044Tres, bool) {
	for _, t := range c.tres {
		byName := strings.EqualFold(*t.Type, deref(entry.Type)) && (deref(entry.Name) == "" || strings.EqualFold(*t.Name, *entry.Name))
		if deref(entry.Id) == *t.Id || deref(entry.Id) == 0 && byName {
			t.Count = new(deref(entry.Count))
			return t, true
		}
	}
	return entry, false
}

// mergeTres returns stored with the entries sent; a count of -1 removes one.
func (c *Cluster) mergeTres(stored, sent api.V0044TresList) api.V0044TresList {
	merged := api.V0044TresList{}
	for _, entry := range sent {
		if t, tracked := c.resolveTres(entry); tracked {
			merged = append(merged, t)
		} else {
			stored = nil // an untracked entry takes the stored ones with it
		}
	}
	merged = append(merged, stored...)
	slices.SortStableFunc(merged, func(a, b api.V0044Tres) int { return int(*a.Id - *b.Id) })
	merged = slices.CompactFunc(merged, func(a, b api.V0044Tres) bool { return *a.Id == *b.Id })
	return slices.DeleteFunc(merged, func(t api.V0044Tres) bool { return *t.Count == -1 })
}
