package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// drift changes a few of a site's objects behind apply's back: with sacctmgr on real Slurm,
// and with the client on the fake. A change that the cluster refuses is simply no drift.
func (s *sitePool) drift(t *testing.T, e *Env, w *wantedSite) {
	t.Helper()
	var script []string
	// A "qos+=" that adds nothing cannot be seen, so it comes with no other drift that might grant the same.
	edits := e.Real() && s.r.IntN(6) == 0
	for range 1 + s.r.IntN(4) {
		target := pick(s.r, w.objects...)
		if a, ok := target.(*types.V0044Association); ok && edits {
			script = []string{s.editQos(w, a)}
			break
		}
		verb, obj := s.oneDrift(target)
		script = append(script, sacctmgrCommand(verb, obj))
		switch {
		case e.Real():
		case verb == "add":
			_ = e.Client.Create(t.Context(), obj, nil)
		case verb == "delete":
			_ = e.Client.Delete(t.Context(), obj, client.Cascade)
		default:
			_ = e.Client.Update(t.Context(), obj, nil)
		}
	}
	t.Logf("drift:\n%s", strings.Join(script, "\n"))
	if e.Real() {
		// The pool's names and values hold nothing that the shell would read.
		e.Run("sh", "-c", "sacctmgr -i "+strings.Join(script, "; sacctmgr -i ")+"; true")
	}
}

func (s *sitePool) editQos(w *wantedSite, a *types.V0044Association) string {
	name, sign := pick(s.r, append([]string{"normal"}, s.qos...)...), "+"
	if slices.Contains(w.access[a.GetKey()], name) {
		sign = "-"
	}
	return fmt.Sprintf("modify %s set qos%s=%s", selector(a), sign, name)
}

// deletable spares the one association with accounts below it on Slurm 24.11, where sacctmgr would orphan those and slurmdbd then hang.
func (s *sitePool) deletable(a *types.V0044Association) bool {
	return *a.Account != "root" && (!s.plain || *a.Account != s.accounts[0] || *a.User != "")
}

func (s *sitePool) oneDrift(target types.Object) (verb string, obj types.Object) {
	if a, ok := target.(*types.V0044Association); s.r.IntN(8) == 0 && (!ok || s.deletable(a)) {
		return "delete", target.DeepCopyObject().(types.Object)
	}
	switch target := target.(type) {
	case *types.V0044Qos:
		q := s.randomQos(pick(s.r, s.qos...))
		q.Name, q.Description = target.Name, new("drifted")
		if s.r.IntN(4) == 0 {
			return "add", qosNamed(s.prefix + "stray")
		}
		return "modify", q
	case *types.V0044Account:
		a := accountNamed(*target.Name)
		// For a name with capitals, see TestApplyNotesAHiddenCoordinator.
		if s.r.IntN(2) == 0 && *a.Name == strings.ToLower(*a.Name) {
			a.Coordinators = api.V0044CoordList{{Name: new(pick(s.r, s.users...))}}
		} else {
			a.Description, a.Flags = new("drifted"), s.accountFlags(3)
		}
		return "modify", a
	case *types.V0044User:
		u := userNamed(*target.Name)
		u.AdministratorLevel, u.Default.Account = s.level(), sometimes(s.r, 2, new(pick(s.r, s.accounts...)))
		return "modify", u
	}
	was, a := target.(*types.V0044Association), s.randomLimits()
	a.Cluster, a.Account, a.User, a.Partition = was.Cluster, was.Account, was.User, was.Partition
	switch s.r.IntN(7) {
	case 0:
		if *a.Account != "root" {
			a.User, a.Partition = new(pick(s.r, s.users[:2]...)), new("")
			return "add", a
		}
	case 1:
		if was.ParentAccount != nil {
			a.ParentAccount = new(pick(s.r, append([]string{"root"}, s.accounts...)...))
			if s.shallow {
				a.ParentAccount = new("root")
			}
		}
	case 2:
		a.Qos = append(subset(s.r, s.qos...), "normal")
	case 3:
		a.Default.Qos = new(pick(s.r, s.qos...))
	case 4:
		a.Comment = new("drifted")
	}
	a.SharesRaw = new(int64(77))
	return "modify", a
}

func sacctmgrCommand(verb string, obj types.Object) string {
	r := rowOf(obj)
	if u, ok := obj.(*types.V0044User); ok && u.Default.Account != nil {
		r["DefaultAccount"] = *u.Default.Account
	}
	var settings string
	for _, column := range slices.Sorted(maps.Keys(r)) {
		settings += " " + column + "=" + r[column]
	}
	switch {
	case verb == "delete":
		return "delete " + selector(obj)
	case verb == "add":
		return "add " + strings.NewReplacer(" where", "", ` partition=\"\"`, "").Replace(selector(obj)) + settings
	case r["Coordinators"] != "":
		return fmt.Sprintf("add coordinator account=%s names=%s", obj.GetKey(), r["Coordinators"])
	}
	return "modify " + selector(obj) + " set" + settings
}

func selector(obj types.Object) string {
	switch a, ok := obj.(*types.V0044Association); {
	case !ok:
		return fmt.Sprintf("%s where name=%s", strings.ToLower(object.Kind(obj)), obj.GetKey())
	case *a.User == "":
		return fmt.Sprintf("account where name=%s cluster=%s", *a.Account, *a.Cluster)
	default:
		return fmt.Sprintf("user where name=%s cluster=%s account=%s partition=%s", *a.User, *a.Cluster, *a.Account, cmp.Or(*a.Partition, `\"\"`))
	}
}
