package fake

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onNew(func(c *Cluster) {
		normal := c.qos.blank("normal")
		normal.Description = new("Normal QOS default")
		c.qos.store(normal)
	})
	onAdd((*Cluster).addQos)
	on("GET slurmdb/qos", whileAnyQos(func(c *Cluster, _ *request) response { return found("qos", c.qos.rows) }))
	on("GET slurmdb/qos/{}", whileAnyQos((*Cluster).getQos))
	on("POST slurmdb/qos", whileAnyQos(withBody((*Cluster).postQos)))
	on("DELETE slurmdb/qos/{}", whileAnyQos((*Cluster).deleteQos))
}

// qosTable holds QoS in the order of their ids. A row is replaced, never changed.
type qosTable struct {
	rows   []*api.V0044Qos
	lastID int64
}

func (t *qosTable) byName(name string) *api.V0044Qos {
	return t.find(func(q *api.V0044Qos) bool { return strings.EqualFold(*q.Name, name) })
}

// byIDOrName looks up a path parameter or a preempt entry: an id wins over a name.
func (t *qosTable) byIDOrName(s string) *api.V0044Qos {
	if q := t.find(func(q *api.V0044Qos) bool { return strconv.FormatInt(*q.Id, 10) == s }); q != nil {
		return q
	}
	return t.byName(s)
}

func (t *qosTable) find(matches func(*api.V0044Qos) bool) *api.V0044Qos {
	if i := slices.IndexFunc(t.rows, matches); i >= 0 {
		return t.rows[i]
	}
	return nil
}

// blank returns a new QoS with the next id.
func (t *qosTable) blank(name string) *api.V0044Qos {
	t.lastID++
	q := accounting.NewQos()
	q.Name, q.Id = &name, new(t.lastID)
	return q
}

func (t *qosTable) store(q *api.V0044Qos) {
	at, exists := slices.BinarySearchFunc(t.rows, *q.Id, func(row *api.V0044Qos, id int64) int { return int(*row.Id - id) })
	if exists {
		t.rows[at] = q
	} else {
		t.rows = slices.Insert(t.rows, at, q)
	}
}

// preempts reports whether q preempts the named QoS, directly or through others.
func (t *qosTable) preempts(q *api.V0044Qos, name string, seen map[string]bool) bool {
	return slices.ContainsFunc(q.Preempt.List, func(target string) bool {
		if target == name || seen[target] {
			return target == name
		}
		seen[target] = true
		next := t.byName(target)
		return next != nil && t.preempts(next, name, seen)
	})
}

func (c *Cluster) addQos(obj *types.V0044Qos) error {
	name := deref(obj.Name)
	if name == "" {
		return errors.New("it has no name")
	}
	c.qos.rows = slices.DeleteFunc(c.qos.rows, func(q *api.V0044Qos) bool {
		replaced := strings.EqualFold(*q.Name, name)
		if replaced && obj.Id == nil {
			obj.Id = q.Id
		}
		return replaced
	})
	q := accounting.NewQos()
	field.Merge(q, &obj.V0044Qos)
	if holder := c.qos.find(func(row *api.V0044Qos) bool { return *row.Id == deref(q.Id) }); holder != nil || deref(q.Id) <= 0 {
		q.Id = new(c.qos.lastID + 1)
	}
	c.qos.lastID = max(c.qos.lastID, *q.Id)
	for _, list := range field.All[api.V0044TresList](q) {
		for i, tres := range *list.Value {
			c.trackTres(tres.Key())
			(*list.Value)[i] = api.V0044Tres{Type: tres.Type, Name: tres.Name, Count: tres.Count}
		}
		*list.Value = c.mergeTres(nil, *list.Value)
	}
	c.qos.store(q)
	return nil
}

// whileAnyQos answers 204 and does nothing once the last QoS is gone, as slurmrestd does.
func whileAnyQos(h handler) handler {
	return func(c *Cluster, r *request) response {
		if len(c.qos.rows) == 0 {
			return response{status: http.StatusNoContent}
		}
		return h(c, r)
	}
}

func (c *Cluster) getQos(r *request) response {
	var rows []*api.V0044Qos
	if q := c.qos.byIDOrName(r.name); q != nil {
		rows = append(rows, q)
	}
	return found("qos", rows)
}

func (c *Cluster) deleteQos(r *request) response {
	gone := c.qos.byIDOrName(r.name)
	switch {
	case !c.isAdmin(r):
		return accessDenied
	case gone == nil:
		return notModified
	case slices.ContainsFunc(c.activeJobs(), func(j *api.V0044JobInfo) bool { return strings.EqualFold(j.Qos, *gone.Name) }):
		return refusal(7001, "Job(s) active, cancel job(s) before remove", "slurmdb_qos_remove() failed")
	}
	c.qos.rows = slices.DeleteFunc(c.qos.rows, func(q *api.V0044Qos) bool { return q == gone })
	for i, q := range c.qos.rows {
		if slices.Contains(q.Preempt.List, *gone.Name) {
			c.qos.rows[i] = q.DeepCopy()
			c.qos.rows[i].Preempt.List = slices.DeleteFunc(c.qos.rows[i].Preempt.List, func(name string) bool { return name == *gone.Name })
		}
	}
	c.dropQosFromAssociations(*gone.Name)
	return ok(payload{"removed_qos": []string{*gone.Name}})
}
