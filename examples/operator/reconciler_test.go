package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	kubefake "sigs.k8s.io/controller-runtime/pkg/client/fake"
	kubeinterceptor "sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/examples/operator/api/v1alpha1"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

type (
	spec  = v1alpha1.SlurmQosSpec
	count = v1alpha1.Count
)

// site is a Kubernetes and a Slurm, fake or real.
type site struct {
	t     *testing.T
	kube  kube.Client
	slurm client.Client
}

func newScheme(t *testing.T) *runtime.Scheme {
	scheme := runtime.NewScheme()
	OK(t, v1alpha1.AddToScheme(scheme))
	return scheme
}

func resource(name string, s spec) *v1alpha1.SlurmQos {
	return &v1alpha1.SlurmQos{ObjectMeta: ctrl.ObjectMeta{Name: name}, Spec: s}
}

func (s *site) create(name string, spec spec) {
	OK(s.t, s.kube.Create(s.t.Context(), resource(name, spec)))
}
func (s *site) delete(name string) { OK(s.t, s.kube.Delete(s.t.Context(), resource(name, spec{}))) }

// get returns nil if the resource is gone.
func (s *site) get(name string) *v1alpha1.SlurmQos {
	res := &v1alpha1.SlurmQos{}
	err := s.kube.Get(s.t.Context(), kube.ObjectKey{Name: name}, res)
	if apierrors.IsNotFound(err) {
		return nil
	}
	OK(s.t, err)
	return res
}

func (s *site) edit(name string, to spec) error {
	res := s.get(name)
	before := kube.MergeFrom(res.DeepCopy())
	res.Spec = to
	return s.kube.Patch(s.t.Context(), res, before)
}

// state returns the reason of an up-to-date Ready condition, "" or "gone".
func (s *site) state(name string) string {
	res := s.get(name)
	if res == nil {
		return "gone"
	}
	ready := meta.FindStatusCondition(res.Status.Conditions, "Ready")
	if ready == nil || ready.ObservedGeneration != res.Generation {
		return ""
	}
	Equal(s.t, ready.Status == "True", ready.Reason == "Applied")
	return ready.Reason
}

// priority returns a QoS's priority, or "gone".
func (s *site) priority(name types.ObjectKey) string {
	qos, err := client.Qos(s.slurm).Get(s.t.Context(), name)
	if errors.Is(err, client.ErrNotFound) {
		return "gone"
	}
	OK(s.t, err)
	return qos.Priority.String()
}

type fakeSite struct {
	site
	cluster    *fake.Cluster
	reconciler *Reconciler
}

func newFakeSite(t *testing.T) *fakeSite {
	cluster := fake.NewCluster()
	k := kubefake.NewClientBuilder().WithScheme(newScheme(t)).WithStatusSubresource(&v1alpha1.SlurmQos{}).Build()
	return &fakeSite{site{t, k, cluster.Client()}, cluster, &Reconciler{Kube: k, Slurm: cluster.Client()}}
}

// reconcile checks where one pass leaves the resource, and that a failure will be retried.
func (s *fakeSite) reconcile(name, want string) {
	s.t.Helper()
	_, err := s.reconciler.Reconcile(s.t.Context(), ctrl.Request{NamespacedName: kube.ObjectKey{Name: name}})
	if got := s.state(name); got != want || (err == nil) != (want == "Applied" || want == "gone") {
		s.t.Fatalf("%s is %q with the error %v; want %q", name, got, err, want)
	}
}

// byHand stores a QoS behind the operator's back.
func (s *fakeSite) byHand(name string, priority int) {
	OK(s.t, s.cluster.Add(&types.V0044Qos{V0044Qos: api.V0044Qos{Name: &name, Priority: api.Uint32(priority)}}))
}

func TestLifeOfAResource(t *testing.T) {
	s := newFakeSite(t)
	s.create("gpu", spec{Priority: new(count(100)), MaxWall: "1d12h", MaxTresPerUser: "gres/gpu=4"})
	s.reconcile("gpu", "Applied")
	qos := Must(client.Qos(s.slurm).Get(t.Context(), "gpu"))(t)
	Equal(t, s.get("gpu").Status.ID, *qos.Id)
	Equal(t, qos.Limits.Max.WallClock.Per.Job, api.Uint32(36*60))
	Equal(t, api.FormatTres(qos.Limits.Max.Tres.Per.User), "gres/gpu=4")

	OK(t, s.edit("gpu", spec{Priority: new(count(5))}))
	s.reconcile("gpu", "Applied")
	Equal(t, Must(client.Qos(s.slurm).Get(t.Context(), "gpu"))(t).Limits.Max.WallClock.Per.Job, api.Unlimited())

	OK(t, s.slurm.Delete(t.Context(), qos))
	s.reconcile("gpu", "Applied")
	Equal(t, s.priority("gpu"), "5")

	s.delete("gpu")
	s.reconcile("gpu", "gone")
	Equal(t, s.priority("gpu"), "gone")
	s.reconcile("gpu", "gone")
}

func TestBadSpecsWriteNothing(t *testing.T) {
	for want, bad := range map[string]spec{
		"spec.grpTres":       {GrpTres: "cpu=many"},
		"is not tracked":     {GrpTres: "gres/tpu=1"},
		"there is no QoS":    {Preempt: []string{"absent"}},
		"would read \"007\"": {Name: "007"},
	} {
		s := newFakeSite(t)
		s.create("gpu", bad)
		s.reconcile("gpu", "Invalid")
		if message := s.get("gpu").Status.Conditions[0].Message; !strings.Contains(message, want) {
			t.Errorf("%q lacks %q", message, want)
		}
		Equal(t, len(Must(client.Qos(s.slurm).List(t.Context()))(t).Items), 1)
		s.byHand("gpu", 7)
		s.delete("gpu")
		s.reconcile("gpu", "gone")
		Equal(t, s.priority("gpu"), "7")
	}
}

func TestAnExistingQosIsTouchedOnlyIfAdoptedAndNeverDeleted(t *testing.T) {
	for adopt, want := range map[bool][2]string{false: {"NotOwner", "7"}, true: {"Applied", "1"}} {
		for _, name := range []string{"gpu", "normal"} {
			s := newFakeSite(t)
			s.byHand(name, 7)
			s.create(name, spec{Adopt: adopt, Priority: new(count(1))})
			s.reconcile(name, want[0])
			s.delete(name)
			s.reconcile(name, "gone")
			Equal(t, s.priority(types.ObjectKey(name)), want[1])
		}
	}
}

func TestNormalStaysEvenIfCreated(t *testing.T) {
	s := newFakeSite(t)
	s.byHand("other", 0)
	OK(t, s.slurm.Delete(t.Context(), Must(client.Qos(s.slurm).Get(t.Context(), "normal"))(t), client.Cascade))
	s.create("normal", spec{})
	s.reconcile("normal", "Applied")
	s.delete("normal")
	s.reconcile("normal", "gone")
	Equal(t, s.priority("normal"), "0")
}

func TestTwoResourcesForOneQos(t *testing.T) {
	s := newFakeSite(t)
	s.create("gpu", spec{Priority: new(count(1))})
	s.reconcile("gpu", "Applied")
	for _, name := range []string{"second", "third"} {
		s.create(name, spec{Name: "GPU", Adopt: true, Priority: new(count(2))})
		s.reconcile(name, "NotOwner")
	}
	s.delete("second")
	s.reconcile("second", "gone")
	Equal(t, s.priority("gpu"), "1")

	s.delete("gpu")
	s.reconcile("gpu", "gone")
	s.reconcile("third", "Applied")
	Equal(t, s.priority("gpu"), "2")
}

// The CRD refuses this edit. The reconciler does not rely on that.
func TestAChangedNameHarmsNeitherQos(t *testing.T) {
	s := newFakeSite(t)
	s.byHand("other", 7)
	s.create("gpu", spec{Priority: new(count(1))})
	s.reconcile("gpu", "Applied")
	OK(t, s.edit("gpu", spec{Name: "other", Adopt: true}))
	s.reconcile("gpu", "Invalid")
	Equal(t, s.priority("gpu"), "1")
	s.delete("gpu")
	s.reconcile("gpu", "gone")
	Equal(t, s.priority("other"), "7")
}

func TestAReplacedQosIsNotDeleted(t *testing.T) {
	s := newFakeSite(t)
	s.create("gpu", spec{})
	s.reconcile("gpu", "Applied")
	OK(t, s.slurm.Delete(t.Context(), Must(client.Qos(s.slurm).Get(t.Context(), "gpu"))(t)))
	s.byHand("gpu", 7)
	s.delete("gpu")
	s.reconcile("gpu", "gone")
	Equal(t, s.priority("gpu"), "7")
}

func TestOutagesAndConflictsAreRetried(t *testing.T) {
	s := newFakeSite(t)
	s.create("gpu", spec{})
	throughOutage := func(want string) {
		s.cluster.Stop(fake.Slurmdbd)
		s.reconcile("gpu", "Unavailable")
		s.cluster.Start(fake.Slurmdbd)
		s.reconcile("gpu", want)
	}
	throughOutage("Applied")
	root := &types.V0044Association{V0044Assoc: api.V0044Assoc{Cluster: new("lab"), Account: new("root"), Qos: []string{"gpu"}}}
	OK(t, s.slurm.Update(t.Context(), root.DeepCopy(), nil))
	s.delete("gpu")
	throughOutage("InUse")
	root.Qos = []string{"normal"}
	OK(t, s.slurm.Update(t.Context(), root, nil))
	s.reconcile("gpu", "gone")
	Equal(t, s.priority("gpu"), "gone")
}

func TestACreateWithNoReply(t *testing.T) {
	for arrived, want := range map[bool][2]string{true: {"Applied", "gone"}, false: {"NotOwner", "7"}} {
		s := newFakeSite(t)
		s.reconciler.Slurm = interceptor.NewClient(s.slurm, interceptor.Funcs{
			Create: func(ctx context.Context, c client.Client, obj types.Object, req any, opts ...client.CreateOption) error {
				if arrived {
					OK(t, c.Create(ctx, obj, req, opts...))
				} else {
					s.byHand("gpu", 7)
				}
				return client.ErrOutcomeUnknown
			},
		})
		s.create("gpu", spec{Priority: new(count(1))})
		s.reconcile("gpu", "Failed")
		s.reconcile("gpu", want[0])
		s.delete("gpu")
		s.reconcile("gpu", "gone")
		Equal(t, s.priority("gpu"), want[1])
	}
}

func TestNothingIsWrittenBeforeTheClaimIsStored(t *testing.T) {
	s := newFakeSite(t)
	s.reconciler.Kube = kubeinterceptor.NewClient(s.kube.(kube.WithWatch), kubeinterceptor.Funcs{
		SubResourceUpdate: func(context.Context, kube.Client, string, kube.Object, ...kube.SubResourceUpdateOption) error {
			return errors.New("etcd is down")
		},
	})
	s.create("gpu", spec{})
	s.reconcile("gpu", "Failed")
	Equal(t, s.priority("gpu"), "gone")
}

func TestTheManualQuotesTheReconciler(t *testing.T) {
	_, code, _ := strings.Cut(string(Must(os.ReadFile("reconciler.go"))(t)), "\n)\n\n")
	if !strings.Contains(string(Must(os.ReadFile("../../docs/operator.md"))(t)), "```go\n"+code+"```") {
		t.Error("docs/operator.md does not quote reconciler.go as it is")
	}
}
