package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/client/interceptor"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

type result struct {
	Code           int
	Stdout, Stderr string
}

func runOn(c client.Client, stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	cmd := command{connect: func() (client.Client, error) { return c, nil }, stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr}
	code := cmd.main(context.Background(), args)
	return result{code, stdout.String(), stderr.String()}
}

const (
	bob      = `{apiVersion: slurm/v0044, kind: User, name: demo-bob}`
	root     = `{apiVersion: slurm/v0044, kind: User, name: root}`
	sitePlan = `create Qos demo-scavenger
    preempt.mode: [REQUEUE]
create Qos demo-gpu
    description: "GPU jobs"
    limits.max.tres.per.user: [cpu=64, gres/gpu=4, mem=512G]
    limits.max.wall_clock.per.job: 2880
    preempt.list: [demo-scavenger]
    priority: 100
    usage_factor: 1.5
create User demo-ann
create User demo-bob
create Account demo-physics
    description: "Department of Physics"
    coordinators: [demo-ann]
create Association lab/demo-physics//
    default.qos: "demo-gpu"
    qos: [demo-gpu, demo-scavenger]
    shares_raw: 40
create Association lab/demo-physics/demo-ann/
    is_default: true
create Association lab/demo-physics/demo-bob/
    max.jobs.active: 10
    is_default: true

8 to create, 0 to update, 0 to delete.
`
)

var pruneDemo = []string{"-prune-qos", "demo-*", "-prune-accounts=demo-*", "-prune-users=demo-*", "-prune-associations=lab/demo-*"}

func removeDemo(e *Env) result {
	return runOn(e.Client, root, append([]string{"apply", "-"}, pruneDemo...)...)
}

func TestPlanApplyExportPrune(t *testing.T) {
	e := New(t)
	t.Cleanup(func() { removeDemo(e) })
	unchanged, before := result{Stdout: "No changes.\n"}, runOn(e.Client, "", "export")
	Equal(t, runOn(e.Client, "", "plan", "site"), result{Code: exitDrift, Stdout: sitePlan})
	Equal(t, runOn(e.Client, "", "export"), before)

	applied := runOn(e.Client, "", "apply", "site")
	progress := strings.Split(applied.Stderr, "\n")
	Equal(t, applied, result{Stdout: sitePlan, Stderr: applied.Stderr})
	Equal(t, progress[6:], []string{"[7/8] create Association lab/demo-physics/demo-ann/", "[8/8] create Association lab/demo-physics/demo-bob/", "Applied.", ""})
	Equal(t, runOn(e.Client, "", "plan", "site"), unchanged)

	exported := runOn(e.Client, "", "export").Stdout
	Equal(t, runOn(e.Client, exported, "plan", "-"), unchanged)
	Equal(t, removeDemo(e).Code, 0)
	Equal(t, runOn(e.Client, "", "export"), before)

	// An export is enough to build the site again.
	Equal(t, runOn(e.Client, exported, "apply", "-").Code, 0)
	Equal(t, runOn(e.Client, "", "plan", "site"), unchanged)
}

func TestJSONHoldsEachStepsResult(t *testing.T) {
	e := Fake(t)
	c := interceptor.NewClient(e.Client, interceptor.Funcs{
		Create: func(ctx context.Context, c client.Client, obj types.Object, req any, opts ...client.CreateOption) error {
			if obj.GetKey() == "demo-gpu" {
				return errors.New("no luck")
			}
			return c.Create(ctx, obj, req, opts...)
		},
	})
	got := runOn(c, "", "apply", "-json", "site/qos.yaml")
	var plan apply.Plan
	OK(t, json.Unmarshal([]byte(got.Stdout), &plan))
	Equal(t, fmt.Sprint(got.Code, plan.Steps[0].Done, plan.Steps[1].Done, " ", plan.Steps[1].Error), "1 true false no luck")
	Equal(t, strings.Split(got.Stderr, "\n")[1:3], []string{"[2/2] create Qos demo-gpu: failed", "no luck"})
	Is(t, plan.Execute(t.Context()), client.ErrInvalid)
}

func TestMistakesExitWithOneAndWriteNothing(t *testing.T) {
	e := Fake(t)
	before := runOn(e.Client, "", "export")
	for _, c := range []struct{ args, stdin, says string }{
		{"", "", "want plan or apply"},
		{"apply", "", "want plan or apply"},
		{"export site", "", "export alone"},
		{"export -json", "", "export alone"},
		{"plan -prune site", "", "not defined: -prune"},
		{"apply nowhere.yaml", "", "nowhere.yaml"},
		{"apply - -prune-users=*", "# nothing", "no object"},
		{"apply - -prune-users=", bob, "not a pattern"},
		{"apply - -prune-associations=physics", bob, "cluster/name-*"},
		{"apply site -", bob, "twice"},
		{"apply site -", "{apiVersion: slurm/v0044, kind: User, nam: x}", "stdin:1"},
		{"apply site/physics.yaml", "", `no QoS "demo-gpu"`},
	} {
		if got := runOn(e.Client, c.stdin, strings.Fields(c.args)...); got.Code != exitError || got.Stdout != "" || !strings.Contains(got.Stderr, c.says) {
			t.Errorf("%q: got %+v, want an error that says %q", c.args, got, c.says)
		}
	}
	Equal(t, runOn(e.Client, "", "export"), before)
	Equal(t, runOn(e.BadToken(), "", "plan", "site").Code, exitError)
	if help := runOn(nil, "", "plan", "-help"); help.Code != 0 || !strings.Contains(help.Stdout, "-prune-qos pattern") {
		t.Errorf("got the help %+v", help)
	}
}
