package fake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/nodeconf"
)

// nodeLoad is what jobs and reservations do to one node. It is worked out for
// each reply, so it cannot fall out of step with them.
type nodeLoad struct {
	jobs         int
	cpus, memory int64
	// gres holds the counts in use, by name and by name:type.
	gres        map[string]int64
	reservation string
	maintenance bool
}

func (l nodeLoad) equal(o nodeLoad) bool {
	return l.jobs == o.jobs && l.cpus == o.cpus && l.memory == o.memory && maps.Equal(l.gres, o.gres) &&
		l.reservation == o.reservation && l.maintenance == o.maintenance
}

// nodeLoads returns the load of each node that has one. Given just one node, it skips the work for the others.
func (c *Cluster) nodeLoads(nodes ...*api.V0044Node) map[string]nodeLoad {
	loads := map[string]nodeLoad{}
	if len(nodes) == 1 {
		for _, r := range c.reservationsOn(nodes[0].Name) {
			addReservationLoad(loads, r, nodes[0].Name)
		}
	} else {
		for _, row := range c.reservationsInForce() {
			addReservationLoad(loads, &row.V0044ReservationInfo, row.nodes...)
		}
	}
	for _, job := range c.activeJobs() {
		names, _ := hostlist.Expand(job.Nodes)
		if slices.Contains(job.JobState, "PENDING") || len(nodes) == 1 && !slices.Contains(names, nodes[0].Name) {
			continue
		}
		addJobLoad(loads, job, names)
	}
	return loads
}

func (c *Cluster) reservationsInForce() []*reservationRow {
	c.reservations.advance()
	return slices.DeleteFunc(slices.Clone(c.reservations.rows), func(row *reservationRow) bool { return !row.ActiveAt(time.Now()) })
}

func addReservationLoad(loads map[string]nodeLoad, r *api.V0044ReservationInfo, names ...string) {
	for _, name := range names {
		l := loads[name]
		l.reservation, l.maintenance = r.Name, l.maintenance || slices.Contains(r.Flags, "MAINT")
		loads[name] = l
	}
}

// addJobLoad spreads a job evenly over its nodes, unless it says what it has on each.
func addJobLoad(loads map[string]nodeLoad, job *api.V0044JobInfo, names []string) {
	totals := map[string]int64{"cpu": job.Cpus.Number}
	tres, _ := api.ParseTres(job.TresAllocStr)
	for _, t := range tres {
		totals[t.Key()] = *t.Count
	}
	allocation := deref(job.JobResources).Nodes.Allocation
	for i, name := range names {
		share := func(total int64) int64 { return (total + int64(len(names)-1-i)) / int64(len(names)) }
		cpus, memory := share(totals["cpu"]), share(totals["mem"])
		if i < len(allocation) && allocation[i].Name == name {
			cpus, memory = cmp.Or(allocation[i].Cpus.Count, cpus), cmp.Or(allocation[i].Memory.Allocated, memory)
		}
		if slices.Contains(job.JobState, "SUSPENDED") {
			cpus = 0 // it keeps its memory and its GRES
		}
		l := loads[name]
		l.jobs, l.cpus, l.memory = l.jobs+1, l.cpus+cpus, l.memory+memory
		for key, total := range totals {
			if gres, isGres := strings.CutPrefix(key, "gres/"); isGres {
				if l.gres == nil {
					l.gres = map[string]int64{}
				}
				l.gres[gres] += share(total)
			}
		}
		loads[name] = l
	}
}

// onto returns n with the load. Without jobs, it keeps any allocation that it was added with.
func (l nodeLoad) onto(n api.V0044Node) *api.V0044Node {
	if l.reservation != "" {
		n.Reservation = l.reservation
		addStates(&n, "RESERVED")
	}
	if l.maintenance {
		addStates(&n, "MAINTENANCE")
	}
	if l.jobs == 0 || hasState(&n, "DOWN") {
		return &n
	}
	n.AllocCpus, n.AllocMemory, n.AllocIdleCpus, n.GresUsed = l.cpus, l.memory, max(n.Cpus-l.cpus, 0), gresUsed(n.Gres, l.gres)
	n.TresUsed = tresText(tresAmount{"cpu", l.cpus}, tresAmount{"mem", l.memory}, tresAmount{"gres/gpu", l.gres["gpu"]})
	dropStates(&n, "POWERED_DOWN")
	if l.cpus >= n.EffectiveCpus {
		setBaseState(&n, "ALLOCATED")
	} else {
		setBaseState(&n, "MIXED")
	}
	return &n
}

// gresUsed lists how much of each GRES is in use. A job that named no type takes the first that has room.
func gresUsed(gres string, used map[string]int64) string {
	if gres == "" {
		return ""
	}
	have, untyped := nodeconf.Gres(gres), maps.Clone(used)
	for key, n := range used {
		if name := gresName(key); name != key {
			untyped[name] -= n
		}
	}
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(have)) {
		n, name := used[key], gresName(key)
		if spare := min(untyped[name], have[key]-n); name != key && spare > 0 {
			n, untyped[name] = n+spare, untyped[name]-spare
		}
		entries = append(entries, fmt.Sprintf("%s:%d", key, n))
	}
	return strings.Join(entries, ",")
}

type tresAmount struct {
	key   string
	count int64
}

func configuredTres(cpus, memory, nodes, gpus int64) string {
	return tresText(tresAmount{"cpu", cpus}, tresAmount{"mem", memory}, tresAmount{"node", nodes}, tresAmount{"billing", cpus}, tresAmount{"gres/gpu", gpus})
}

// tresText prints amounts as the controller does: none that is 0, and memory in the largest unit that gives a half.
func tresText(amounts ...tresAmount) string {
	var entries []string
	for _, a := range amounts {
		text := fmt.Sprint(a.count)
		if a.key == "mem" {
			n, units := float64(a.count), "MGTP"
			for ; n >= 1024 && int64(n)%512 == 0 && len(units) > 1; units = units[1:] {
				n /= 1024
			}
			text = strings.TrimSuffix(fmt.Sprintf("%.2f", n), ".00") + units[:1]
		}
		if a.count != 0 {
			entries = append(entries, a.key+"="+text)
		}
	}
	return strings.Join(entries, ",")
}
