//go:build slurm

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/slurmclient/slurm-client/examples/operator/api/v1alpha1"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// TestMain lets the test binary stand in for the operator's.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_OPERATOR") != "" {
		main()
		return
	}
	ctrl.SetLogger(logr.Discard())
	m.Run()
}

// realSite is kube-apiserver, etcd and Slurm, all on loopback.
type realSite struct {
	site
	lab        *Env
	kubeconfig string // of a user who has only the generated role
}

func newRealSite(t *testing.T) *realSite {
	lab := Slurm(t)
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("KUBEBUILDER_ASSETS is not set; run make test-operator")
	}
	env := &envtest.Environment{CRDDirectoryPaths: []string{"config"}, UseExistingCluster: new(false)}
	env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	config := Must(env.Start())(t)
	t.Cleanup(func() { OK(t, env.Stop()) })

	scheme := newScheme(t)
	OK(t, rbacv1.AddToScheme(scheme))
	s := &realSite{site{t, Must(kube.New(config, kube.Options{Scheme: scheme}))(t), lab.Client}, lab, filepath.Join(t.TempDir(), "kubeconfig")}
	s.createFile("config/role.yaml")
	OK(t, s.kube.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: ctrl.ObjectMeta{Name: "operator"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "slurm-qos-operator"},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: "operator"}},
	}))
	user := Must(env.AddUser(envtest.User{Name: "operator"}, nil))(t)
	OK(t, os.WriteFile(s.kubeconfig, Must(user.KubeConfig())(t), 0o600))
	return s
}

func (s *realSite) createFile(path string) {
	obj := &unstructured.Unstructured{}
	OK(s.t, yaml.Unmarshal(Must(os.ReadFile(path))(s.t), obj))
	OK(s.t, s.kube.Create(s.t.Context(), obj, kube.FieldValidation("Strict")))
}

// in returns the site for a subtest, with an operator that runs until the subtest ends.
func (s realSite) in(t *testing.T) *realSite {
	s.t, s.lab = t, Slurm(t)
	var log bytes.Buffer
	cmd := exec.Command(os.Args[0], "-kubeconfig", s.kubeconfig, "-server", s.lab.Config.Server,
		"-poll", "500ms", "-metrics", "127.0.0.1:0", "-probes", "127.0.0.1:0")
	cmd.Env, cmd.Stderr = append(os.Environ(), "RUN_OPERATOR=1"), &log
	OK(t, cmd.Start())
	t.Cleanup(func() {
		if err := errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil || t.Failed() {
			t.Errorf("the operator ended with %v:\n%s", err, &log)
		}
	})
	return &s
}

func (s *realSite) await(name, want string) {
	s.t.Helper()
	Eventually(s.t, name+" being "+want, func() bool { return s.state(name) == want })
}

func (s *realSite) sacctmgr(command string) string {
	s.t.Helper()
	return s.lab.Run(append([]string{"sacctmgr", "-inP"}, strings.Fields(command)...)...)
}

func (s *realSite) show(name, format string) string {
	return s.sacctmgr("show qos " + name + " format=" + format)
}

func (s *realSite) remove(name string) {
	s.t.Helper()
	s.delete(name)
	s.await(name, "gone")
}

func TestEndToEnd(t *testing.T) {
	s := newRealSite(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *realSite)
	}{
		{"sample and drift", testSampleAndDrift},
		{"every field", testEveryField},
		{"ownership", testOwnership},
		{"in use", testInUse},
		{"outage", testOutage},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, s.in(t)) })
	}
	Equal(t, s.sacctmgr("show qos format=name"), "normal")
}

func testSampleAndDrift(t *testing.T, s *realSite) {
	const format, want = "priority,maxwall,maxtrespu,grpjobs", "100|2-00:00:00|cpu=64,gres/gpu=4,mem=512G|"
	s.createFile("config/sample.yaml")
	s.await("gpu", "Applied")
	Equal(t, s.show("gpu", format), want)
	for _, drift := range []string{"modify qos gpu set priority=1 grpjobs=3 maxtrespu=node=2", "delete qos gpu"} {
		s.sacctmgr(drift)
		Eventually(t, "repairing "+drift, func() bool {
			return s.show("gpu", format+",id") == fmt.Sprint(want, "|", s.get("gpu").Status.ID)
		})
	}
	Equal(t, s.get("gpu").Generation, 1)
	s.remove("gpu")
	Equal(t, s.show("gpu", "name"), "")
}

// testEveryField checks that each field of the spec means what sacctmgr means by its name.
func testEveryField(t *testing.T, s *realSite) {
	fields := map[string][2]string{ // as in the spec, and as sacctmgr shows it
		"description": {"all of it", "all of it"}, "flags": {"[NO_DECAY]", "NoDecay"},
		"preempt": {"[normal]", "normal"}, "preemptMode": {"[CANCEL]", "cancel"},
		"preemptExemptTime": {"1m30s", "00:01:30"}, "graceTime": {"2m", "00:02:00"},
		"usageFactor": {"0.5", "0.500000"}, "usageThreshold": {"0.25", "0.250000"}, "limitFactor": {"2", "2.000000"},
		"grpWall": {"10d1h", "10-01:00:00"}, "maxWall": {"90s", "00:02:00"},
	}
	for f := range reflect.TypeFor[spec]().Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch n := fmt.Sprint(f.Index[0]); f.Type {
		case reflect.TypeFor[*v1alpha1.Count]():
			fields[key] = [2]string{n, n}
		case reflect.TypeFor[v1alpha1.Tres]():
			fields[key] = [2]string{"cpu=" + n, "cpu=" + n}
		}
	}
	Equal(t, len(fields)+len([]string{"name", "adopt"}), reflect.TypeFor[spec]().NumField())
	var text, format string
	var want []string
	for key, value := range fields {
		text, format, want = text+key+": "+value[0]+"\n", format+key+",", append(want, value[1])
	}
	all := spec{Name: "all_fields"}
	OK(t, yaml.UnmarshalStrict([]byte(text), &all))
	s.create("all", all)
	s.await("all", "Applied")
	Equal(t, strings.Split(s.show("all_fields", format), "|"), want)

	OK(t, s.edit("all", spec{Name: "all_fields"}))
	s.await("all", "Applied")
	Equal(t, s.show("all_fields", "priority,maxwall,preempt,flags,grptres,grpjobs"), "0|||||")
	s.remove("all")
}

func testOwnership(t *testing.T, s *realSite) {
	s.sacctmgr("add qos legacy priority=7")
	defer s.sacctmgr("delete qos legacy")
	s.create("legacy", spec{})
	s.create("normal", spec{Adopt: true})
	s.create("first", spec{Name: "shared", Priority: new(count(1))})
	s.await("first", "Applied")
	s.create("second", spec{Name: "Shared", Adopt: true, Priority: new(count(2))})
	s.await("legacy", "NotOwner")
	s.await("normal", "Applied")
	s.await("second", "NotOwner")
	for _, bad := range []spec{{Name: "legacy"}, {}, {Name: "shared", MaxWall: "2 days"}, {Name: "shared", Flags: []v1alpha1.Flag{"DELETED"}}} {
		if err := s.edit("first", bad); !apierrors.IsInvalid(err) {
			t.Errorf("editing the spec to %+v gives %v", bad, err)
		}
	}
	for _, name := range []string{"legacy", "normal", "second"} {
		s.remove(name)
	}
	Equal(t, []string{s.priority("legacy"), s.priority("normal"), s.priority("shared")}, []string{"7", "0", "1"})
	s.remove("first")
}

func testInUse(t *testing.T, s *realSite) {
	s.create("busy", spec{})
	s.await("busy", "Applied")
	s.lab.Run("scontrol", "create", "PartitionName=busy", "QOS=busy")
	s.delete("busy")
	s.await("busy", "InUse")
	Equal(t, s.show("busy", "name"), "busy")
	s.lab.Run("scontrol", "delete", "PartitionName=busy")
	s.await("busy", "gone")
}

func testOutage(t *testing.T, s *realSite) {
	s.create("patient", spec{})
	s.await("patient", "Applied")
	s.lab.Lab("stop", "slurmdbd")
	OK(t, s.edit("patient", spec{Priority: new(count(3))}))
	s.await("patient", "Unavailable")
	s.lab.Lab("start", "slurmdbd")
	s.await("patient", "Applied")
	Equal(t, s.show("patient", "priority"), "3")
	s.remove("patient")
}
