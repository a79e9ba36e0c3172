package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/internal/demo"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// serve runs the program on a free port until the test ends, and returns its URL.
func serve(t *testing.T, e *Env, strategy string) string {
	printed, out := io.Pipe()
	o, done := &options{listen: "127.0.0.1:0", strategy: strategy, gpuResource: "nvidia.com/gpu"}, make(chan error, 1)
	go func() {
		err := o.run(t.Context(), &demo.Site{Client: e.Client, Out: out})
		_ = out.CloseWithError(err)
		done <- err
	}()
	t.Cleanup(func() { OK(t, <-done) })
	return strings.TrimSpace(strings.TrimPrefix(Must(bufio.NewReader(printed).ReadString('\n'))(t), "listening on "))
}

func decode[T any](t *testing.T, resp *http.Response) (result T) {
	t.Helper()
	defer func() { _ = resp.Body.Close() }()
	Equal(t, resp.StatusCode, http.StatusOK)
	OK(t, json.NewDecoder(resp.Body).Decode(&result))
	return result
}

func post[T any](t *testing.T, url string, args extenderv1.ExtenderArgs) T {
	t.Helper()
	return decode[T](t, Must(http.Post(url, "application/json", strings.NewReader(string(Must(json.Marshal(args))(t)))))(t))
}

func container(cpu, memory string) corev1.Container {
	return corev1.Container{Resources: corev1.ResourceRequirements{
		Requests: corev1.ResourceList{"cpu": resource.MustParse(cpu), "memory": resource.MustParse(memory)},
	}}
}

func podOf(containers ...corev1.Container) *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{Containers: containers}}
}

func TestFollowsSlurmsJobs(t *testing.T) {
	e := New(t)
	url, jobs := serve(t, e, "pack"), client.Jobs(e.Client)
	args := extenderv1.ExtenderArgs{Pod: podOf(container("3500m", "4000Mi"), container("4", "4000Mi")), NodeNames: &[]string{"n0", "c0001", "web"}}
	filter := func() extenderv1.ExtenderFilterResult {
		return post[extenderv1.ExtenderFilterResult](t, url+"/filter", args)
	}
	Eventually(t, "an idle n0", func() bool { return len(*filter().NodeNames) == 2 })
	Equal(t, filter(), extenderv1.ExtenderFilterResult{
		NodeNames: &[]string{"n0", "web"}, FailedAndUnresolvableNodes: extenderv1.FailedNodesMap{"c0001": "Slurm: is powered down"},
	})
	Equal(t, post[extenderv1.HostPriorityList](t, url+"/prioritize", args), extenderv1.HostPriorityList{{Host: "n0", Score: 5}, {Host: "c0001"}, {Host: "web"}})

	job := Must(jobs.Allocate(t.Context(), api.V0044JobDescMsg{
		CurrentWorkingDirectory: new("/tmp"), CpusPerTask: new(int64(12)), MemoryPerNode: api.Uint64(2000),
	}))(t)
	t.Cleanup(func() {
		OK(t, jobs.Delete(context.Background(), job.GetKey()))
		Must(jobs.Wait(context.Background(), job.GetKey()))(t)
	})
	Eventually(t, "the job to count", func() bool { return filter().FailedAndUnresolvableNodes["n0"] == "Slurm: needs 8 CPUs, 4 free" })
	got := decode[status](t, Must(http.Get(url+"/status"))(t))
	Equal(t, got.Partitions[1].Used, capacity.Amount{CPUs: 12, MiB: 2000})
	Equal(t, got.MachineTypes[1].Maximum.GPUs, 64)

	// A scheduler without nodeCacheCapable sends whole nodes, and wants them back.
	n0 := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n0", Labels: map[string]string{"zone": "a"}}}
	args = extenderv1.ExtenderArgs{Pod: podOf(container("2", "0")), Nodes: &corev1.NodeList{Items: []corev1.Node{n0, {ObjectMeta: metav1.ObjectMeta{Name: "c0002"}}}}}
	Equal(t, filter().Nodes.Items, []corev1.Node{n0})
	args.Pod = podOf(container("4", "14000Mi"))
	Equal(t, post[extenderv1.HostPriorityList](t, url+"/prioritize", args)[0].Score, 10)
	Equal(t, post[extenderv1.HostPriorityList](t, serve(t, e, "spread")+"/prioritize", args)[0].Score, 0)
}

func TestReadsThePod(t *testing.T) {
	pod := podOf(container("1", "1Gi"))
	pod.Spec.Containers[0].Resources.Requests["amd.com/gpu"] = resource.MustParse("2")
	pod.Spec.InitContainers, pod.Spec.ActiveDeadlineSeconds = []corev1.Container{container("6", "1Mi")}, new(int64(90))
	pod.Annotations = map[string]string{partitionAnnotation: "p", constraintAnnotation: "ib", gpuModelAnnotation: "mi300"}
	e := &extender{gpuResource: "amd.com/gpu"}
	r := e.requestOf(pod)
	Equal(t, []int64{r.Resources.CPUs(), r.Resources.MiB(), r.Resources.GPUs()}, []int64{6, 1024, 2})
	Equal(t, []string{r.Partition, r.Features, r.Resources.GPUModel, r.TimeLimit.String()}, []string{"p", "ib", "mi300", "1m30s"})
	e.base.Partition = "shared" // a pod cannot leave the partition that the operator chose
	Equal(t, e.requestOf(pod).Partition, "shared")
}

func TestRefusals(t *testing.T) {
	env := Fake(t)
	call := func(method, path, body string) string {
		w := httptest.NewRecorder()
		(&extender{slurm: env.Client}).routes().ServeHTTP(w, httptest.NewRequest(method, path, strings.NewReader(body)))
		return http.StatusText(w.Code) + ": " + w.Body.String()
	}
	check := func(got string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(got, part) {
				t.Errorf("%q lacks %q", got, part)
			}
		}
	}
	const badPod = `{"Pod":{"metadata":{"annotations":{"slurm.example.com/constraint":"a&"}}},"NodeNames":["n0"]}`
	check(call("GET", "/filter", ""), "Method Not Allowed")
	check(call("POST", "/filter", "{"), "Bad Request", "no ExtenderArgs")
	check(call("POST", "/filter", `{"NodeNames":[]}`), "Bad Request", "needs a Pod")
	check(call("POST", "/prioritize", `{"Pod":{}}`), "Bad Request", "NodeNames")
	check(call("POST", "/filter", `"`+strings.Repeat("x", maxRequestBytes)), "Request Entity Too Large")
	check(call("POST", "/filter", badPod), "OK", `"NodeNames":null`, "lacks a name")
	check(call("POST", "/prioritize", badPod), "Bad Request", "lacks a name")
	env.Fake.Stop(fake.Slurmctld)
	check(call("POST", "/filter", `{"Pod":{},"NodeNames":["n0"]}`), "OK", `"NodeNames":null`, "unavailable")
	check(call("GET", "/status", ""), "Service Unavailable")
}

func TestChecksItsOptions(t *testing.T) {
	site := &demo.Site{Client: Fake(t).Client, Out: io.Discard}
	Equal(t, Reason((&options{strategy: "best"}).run(t.Context(), site)), `-strategy is "best"; want pack or spread`)
	Is(t, (&options{strategy: "pack", partition: "typo"}).run(t.Context(), site), client.ErrInvalid)
	Equal(t, netip.MustParseAddrPort(defaultAddress).Addr().IsLoopback(), true)
}
