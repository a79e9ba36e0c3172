package conformance

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// A row is an object in the words of sacctmgr, by column, in lower case. A view holds rows by kind and key.
type (
	row  map[string]string
	view map[string]row
)

// These give sacctmgr's column for each limit.
var (
	qosColumns = map[string]string{
		"priority": "Priority", "usage_factor": "UsageFactor", "usage_threshold": "UsageThreshold", "limits.factor": "LimitFactor",
		"limits.grace_time": "GraceTime", "preempt.exempt_time": "PreemptExemptTime",
		"limits.max.active_jobs.accruing": "GrpJobsAccrue", "limits.max.active_jobs.count": "GrpJobs", "limits.max.jobs.count": "GrpSubmitJobs",
		"limits.max.accruing.per.account": "MaxJobsAccruePerAccount", "limits.max.accruing.per.user": "MaxJobsAccruePerUser",
		"limits.max.jobs.active_jobs.per.account": "MaxJobsPerAccount", "limits.max.jobs.active_jobs.per.user": "MaxJobsPerUser",
		"limits.max.jobs.per.account": "MaxSubmitJobsPerAccount", "limits.max.jobs.per.user": "MaxSubmitJobsPerUser",
		"limits.max.wall_clock.per.qos": "GrpWall", "limits.max.wall_clock.per.job": "MaxWall", "limits.min.priority_threshold": "MinPrioThreshold",
		"limits.max.tres.total": "GrpTRES", "limits.max.tres.minutes.total": "GrpTRESMins", "limits.max.tres.minutes.per.qos": "GrpTRESRunMins",
		"limits.max.tres.minutes.per.job": "MaxTRESMins", "limits.max.tres.minutes.per.account": "MaxTRESRunMinsPerAccount",
		"limits.max.tres.minutes.per.user": "MaxTRESRunMinsPerUser", "limits.max.tres.per.account": "MaxTRESPerAccount",
		"limits.max.tres.per.job": "MaxTRESPerJob", "limits.max.tres.per.node": "MaxTRESPerNode", "limits.max.tres.per.user": "MaxTRESPerUser",
		"limits.min.tres.per.job": "MinTRES",
	}
	associationColumns = map[string]string{
		"priority": "Priority", "shares_raw": "Fairshare", "min.priority_threshold": "MinPrioThreshold",
		"max.jobs.per.count": "GrpJobs", "max.jobs.per.accruing": "GrpJobsAccrue", "max.jobs.per.submitted": "GrpSubmitJobs",
		"max.jobs.active": "MaxJobs", "max.jobs.accruing": "MaxJobsAccrue", "max.jobs.total": "MaxSubmitJobs",
		"max.per.account.wall_clock": "GrpWall", "max.jobs.per.wall_clock": "MaxWall",
		"max.tres.total": "GrpTRES", "max.tres.group.minutes": "GrpTRESMins", "max.tres.group.active": "GrpTRESRunMins",
		"max.tres.per.job": "MaxTRESPerJob", "max.tres.per.node": "MaxTRESPerNode",
		"max.tres.minutes.per.job": "MaxTRESMins", "max.tres.minutes.total": "MaxTRESRunMins",
	}
	flagWords = strings.NewReplacer("_", "", "PARTITION_MINIMUM_NODE", "PartitionMinNodes", "PARTITION_MAXIMUM_NODE", "PartitionMaxNodes",
		"REQUIRED_RESERVATION", "RequiresReservation", "DENY_LIMIT", "DenyOnLimit", "OVERRIDE_PARTITION_QOS", "OverPartQOS")
)

// words returns a list as a view holds it.
func words[T any](list ...T) string {
	var out []string
	for _, item := range list {
		out = append(out, strings.Split(strings.ToLower(fmt.Sprint(item)), ",")...)
	}
	slices.Sort(out)
	return strings.Join(out, ",")
}

// limitRow writes the limits that are set.
func limitRow[T any](obj *T, columns map[string]string) row {
	r := row{}
	number := func(path string, n int64) {
		switch column := columns[path]; {
		case column == "Fairshare" && n == math.MaxInt32:
			r[column] = "parent"
		case strings.HasSuffix(column, "Wall"):
			r[column] = clockTime(n * 60)
		case strings.HasSuffix(column, "Time"):
			r[column] = clockTime(n)
		default:
			r[column] = fmt.Sprint(n)
		}
	}
	for _, limit := range field.All[api.V0044Uint32NoValStruct](obj) {
		if n, ok := limit.Value.Value(); ok {
			number(limit.Path, n)
		}
	}
	for _, n := range field.All[*int64](obj) {
		if *n.Value != nil && n.Path != "id" {
			number(n.Path, **n.Value)
		}
	}
	for _, limit := range field.All[api.V0044Float64NoValStruct](obj) {
		if n, ok := limit.Value.Value(); ok {
			r[columns[limit.Path]] = fmt.Sprintf("%f", n)
		}
	}
	for _, list := range field.All[api.V0044TresList](obj) {
		r[columns[list.Path]] = words(slices.DeleteFunc(slices.Clone(*list.Value), func(tres api.V0044Tres) bool { return *tres.Count < 0 })...)
	}
	return r
}

func clockTime(seconds int64) string {
	return strings.TrimPrefix(fmt.Sprintf("%d-%02d:%02d:%02d", seconds/86400, seconds/3600%24, seconds/60%60, seconds%60), "0-")
}

// rowOf writes what obj sets.
func rowOf(obj types.Object) (r row) {
	switch obj := obj.(type) {
	case *types.V0044Qos:
		r = limitRow(obj, qosColumns)
		r["Description"], r["Preempt"], r["Flags"] = words(orZero(obj.Description)), words(obj.Preempt.List...), words(flagWords.Replace(strings.ToUpper(words(obj.Flags...))))
		r["PreemptMode"] = strings.Replace(words(obj.Preempt.Mode...), "disabled", "cluster", 1)
	case *types.V0044Account:
		r = row{"Description": words(orZero(obj.Description)), "Organization": words(orZero(obj.Organization)), "Flags": words(obj.Flags...)}
		var names []string
		for _, c := range obj.Coordinators {
			names = append(names, *c.Name)
		}
		r["Coordinators"] = words(names...)
	case *types.V0044User:
		r = row{"AdminLevel": words(obj.AdministratorLevel...)}
	case *types.V0044Association:
		r = limitRow(obj, associationColumns)
		r["Parent"], r["DefaultQOS"], r["QOS"], r["Comment"] = words(orZero(obj.ParentAccount)), words(orZero(obj.Default.Qos)), words(obj.Qos...), words(orZero(obj.Comment))
	}
	maps.DeleteFunc(r, func(_, value string) bool { return value == "" })
	return r
}

func rowName(kind string, key types.ObjectKey) string {
	return kind + " " + strings.ToLower(string(key))
}

// look returns the pool's objects, through sacctmgr on real Slurm. An association also has
// the columns InForce, for its QoS, and Default, for its user's default account in the cluster.
func (s *sitePool) look(t *testing.T, e *Env) view {
	t.Helper()
	v := map[bool]func(*testing.T, *Env) view{true: sacctmgrView, false: clientView}[e.Real()](t, e)
	maps.DeleteFunc(v, func(name string, _ row) bool {
		return !strings.Contains(name, s.prefix) && !strings.Contains(name, "scratch") && !strings.HasSuffix(name, s.cluster+"/root//")
	})
	return v
}

func clientView(t *testing.T, e *Env) view {
	v := view{}
	for _, list := range []types.ObjectList{&types.V0044QosList{}, &types.V0044AccountList{}, &types.V0044UserList{}, &types.V0044AssociationList{}} {
		OK(t, e.Client.List(t.Context(), list))
		for _, obj := range object.Objects(list) {
			v[rowName(object.Kind(obj), obj.GetKey())] = rowOf(obj)
		}
	}
	for _, a := range Must(client.Associations(e.Client).List(t.Context(), client.Inherited))(t).Items {
		r := v[rowName("Association", a.GetKey())]
		if r["InForce"] = words(a.Qos...); *a.IsDefault {
			r["Default"] = "yes"
		}
	}
	return v
}

func sacctmgrView(t *testing.T, e *Env) view {
	const key = "Cluster,Account,User,Partition"
	queries := []struct{ kind, what, key, columns string }{
		{"Qos", "qos", "Name", strings.Join(slices.Sorted(maps.Values(qosColumns)), ",") + ",Description,Preempt,PreemptMode,Flags"},
		{"Account", "account withcoord", "Account", "Description,Organization,Flags,Coordinators"},
		{"User", "user", "User", "AdminLevel"},
		{"Association", "assoc woplimits withrawqoslevel", key, strings.Join(slices.Sorted(maps.Values(associationColumns)), ",") + ",Parent,DefaultQOS,QOS,Comment"},
		{"Association", "assoc", key, "InForce"},
		{"Association", "assoc onlydefaults", key, "Default"},
	}
	asked := strings.NewReplacer("InForce", "QOS", "DefaultQOS", "DefaultQOS", "Default", "ID", "Parent", "ParentName")
	var commands []string
	for _, q := range queries {
		commands = append(commands, fmt.Sprintf("sacctmgr -nP show %s format=%s,%s && echo =", q.what, q.key, asked.Replace(q.columns)))
	}
	v, at := view{}, 0
	for line := range strings.SplitSeq(e.Run("sh", "-c", strings.Join(commands, " && ")), "\n") {
		if line == "=" {
			at++
			continue
		}
		q, cells := queries[at], strings.Split(line, "|")
		columns := strings.Split(q.columns, ",")
		if len(cells) != len(columns)+strings.Count(q.key, ",")+1 {
			t.Fatalf("sacctmgr show %s gave %q", q.what, line)
		}
		name := rowName(q.kind, types.ObjectKey(strings.Join(cells[:len(cells)-len(columns)], "/")))
		if v[name] == nil {
			v[name] = row{}
		}
		for i, cell := range cells[len(cells)-len(columns):] {
			if cell != "" && (columns[i] != "Flags" || cell != "None") {
				v[name][columns[i]] = words(cell)
			}
		}
	}
	return v
}

// check compares the cluster with a site. It states Slurm's defaults anew, and allows a difference only where the plan has a note.
func (s *sitePool) check(t *testing.T, e *Env, w *wantedSite, plan *apply.Plan) {
	t.Helper()
	got, want := s.look(t, e), view{}
	for _, obj := range w.objects {
		name := rowName(object.Kind(obj), obj.GetKey())
		r := map[string]row{
			"Qos":  {"Priority": "0", "UsageFactor": "1.000000", "GraceTime": "00:00:00", "PreemptMode": "cluster"},
			"User": {"AdminLevel": "none"}, "Association": {"Fairshare": "1"}, "Account": {},
		}[object.Kind(obj)]
		maps.Copy(r, rowOf(obj))
		switch obj := obj.(type) {
		case *types.V0044Account:
			for column, text := range map[string]*string{"Description": obj.Description, "Organization": obj.Organization} {
				if text == nil {
					r[column] = words(*obj.Name)
				}
			}
			if r["Coordinators"] = words(w.coordinators(*obj.Name, plan.Notes)...); r["Coordinators"] == "" {
				delete(r, "Coordinators")
			}
		case *types.V0044Association:
			r["InForce"] = words(w.access[obj.GetKey()]...)
			if *obj.Account == "root" {
				r["QOS"] = r["InForce"]
			}
		}
		want[name] = r
	}
	for _, note := range plan.Notes {
		switch name := rowName(note.Kind, note.Key); note.Field {
		case "qos":
			want[name]["QOS"] = want[name]["InForce"]
		case "comment":
			delete(want[name], "Comment")
			delete(got[name], "Comment")
		}
	}
	w.checkDefaults(t, got)
	for name, r := range got {
		// sacctmgr's own edits to an inherited list may stay where they give the list that is wanted.
		if delete(r, "Default"); strings.IndexAny(r["QOS"], "+-") == 0 && want[name]["QOS"] != "" {
			r["QOS"] = r["InForce"]
		}
	}
	Equal(t, got, want)
}

// coordinators returns the direct and the derived ones of an account. One that has a note must be derived.
func (w *wantedSite) coordinators(account string, notes []apply.Note) []string {
	names := map[string]bool{}
	var climb func(cluster, account string)
	climb = func(cluster, account string) {
		flagged := false
		for _, obj := range w.objects {
			if a, ok := obj.(*types.V0044Account); ok && *a.Name == account {
				flagged = len(a.Flags) > 0
				for _, c := range a.Coordinators {
					if !slices.ContainsFunc(notes, func(n apply.Note) bool { return n.Key == a.GetKey() && strings.Contains(n.Message, *c.Name) }) {
						names[*c.Name] = true
					}
				}
			}
		}
		for _, obj := range w.objects {
			switch a, ok := obj.(*types.V0044Association); {
			case !ok || *a.Account != account:
			case *a.User != "" && (flagged || w.widened(*a.Cluster, account, notes)):
				names[*a.User] = true
			case a.ParentAccount != nil && (cluster == "" || cluster == *a.Cluster):
				climb(*a.Cluster, *a.ParentAccount)
			}
		}
	}
	climb("", account)
	return slices.Collect(maps.Keys(names))
}

// widened reports whether a note says that the flag of an account above reaches this one's users.
func (w *wantedSite) widened(cluster, account string, notes []apply.Note) bool {
	return slices.ContainsFunc(w.objects, func(obj types.Object) bool {
		a, ok := obj.(*types.V0044Association)
		if !ok || *a.Cluster != cluster || *a.Account != account || a.ParentAccount == nil {
			return false
		}
		return slices.ContainsFunc(notes, func(n apply.Note) bool { return n.Field == "flags" && string(n.Key) == *a.ParentAccount }) ||
			w.widened(cluster, *a.ParentAccount, notes)
	})
}

// checkDefaults wants one default account for each user in each cluster, and that it is the one named.
func (w *wantedSite) checkDefaults(t *testing.T, got view) {
	t.Helper()
	named, defaults := map[string]string{}, map[[2]string]map[string]bool{}
	for _, obj := range w.objects {
		if u, ok := obj.(*types.V0044User); ok {
			named[*u.Name] = orZero(u.Default.Account)
		}
	}
	for _, obj := range w.objects {
		if a, ok := obj.(*types.V0044Association); ok && *a.User != "" {
			member := [2]string{*a.Cluster, *a.User}
			if defaults[member] == nil {
				defaults[member] = map[string]bool{}
			}
			if got[rowName("Association", a.GetKey())]["Default"] != "" {
				defaults[member][*a.Account] = true
			} else if orZero(a.IsDefault) {
				t.Fatalf("%s is not the default", a.GetKey())
			}
		}
	}
	for _, obj := range w.objects {
		if a, ok := obj.(*types.V0044Association); ok && *a.User != "" {
			if accounts := defaults[[2]string{*a.Cluster, *a.User}]; len(accounts) != 1 || named[*a.User] == *a.Account && !accounts[*a.Account] {
				t.Fatalf("in %s, the default accounts of %s are %v, and %q is named", *a.Cluster, *a.User, accounts, named[*a.User])
			}
		}
	}
}
