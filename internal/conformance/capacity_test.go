package conformance

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/resources"
	"github.com/slurmclient/slurm-client/types"
)

func loadCapacity(t *testing.T, c client.Client) *capacity.Snapshot {
	t.Helper()
	return Must(capacity.Load(t.Context(), c, capacity.Config{DefMemPerCPU: 100}))(t)
}

func sized(cpus, mib, gpus int64) resources.Requirements {
	count := func(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.BinarySI) }
	return resources.Requirements{CPU: count(cpus), Memory: count(mib << 20), GPU: count(gpus)}
}

// verdictOn returns the node as a candidate, or else why it is none.
func verdictOn(t *testing.T, s *capacity.Snapshot, r capacity.Request, node string) (capacity.Candidate, capacity.Rejection) {
	t.Helper()
	fit := Must(s.Fit(r))(t)
	if i := slices.IndexFunc(fit.Candidates, func(c capacity.Candidate) bool { return c.Node == node }); i >= 0 {
		return fit.Candidates[i], capacity.Rejection{}
	}
	return capacity.Candidate{}, fit.Rejections[slices.IndexFunc(fit.Rejections, func(r capacity.Rejection) bool { return r.Node == node })]
}

// reserveNodes makes a reservation for alice, of whole nodes unless edit says otherwise.
func reserveNodes(l *jobLab, node string, startIn time.Duration, edit func(*api.V0044ReservationDescMsg)) (*types.V0044Reservation, error) {
	req := api.V0044ReservationDescMsg{
		Name: new(Name("fit")), Users: []string{"alice"}, NodeList: []string{node},
		StartTime: api.Time(time.Now().Add(startIn)), Duration: api.Uint32(10),
	}
	if edit != nil {
		edit(&req)
	}
	r, err := client.Reservations(l.Client).Create(l.t.Context(), req)
	l.Needs(l.t, V43, err)
	if r != nil {
		l.DeleteLater(r)
	}
	return r, err
}

func TestCapacityFigures(t *testing.T) {
	l := newJobLab(t)
	nodes := client.Nodes(l.Client)
	Eventually(t, "an idle n0", func() bool {
		_, no := verdictOn(t, loadCapacity(t, l.Client), capacity.Request{Exclusive: true}, "n0")
		return no.Reason == ""
	})
	Must(reserveNodes(l, "c0001", 0, nil))(t)
	Must(reserveNodes(l, "c0002", 0, func(r *api.V0044ReservationDescMsg) { r.Flags = append(r.Flags, "MAINT") }))(t)
	Must(reserveNodes(l, "c0003", 0, func(r *api.V0044ReservationDescMsg) { r.CoreCount = api.Uint32(5) }))(t)
	Must(reserveNodes(l, "c0004", time.Hour, nil))(t)
	Must(nodes.Drain(t.Context(), "c0005", "test"))(t)
	t.Cleanup(func() { Must(nodes.Undrain(context.Background(), "c0005"))(t) })

	running := Must(capacity.Request{Resources: sized(6, 1500, 0)}.Job(capacity.Candidate{Node: "n0", Partition: "main"}))(t)
	l.start(l.submit(running))
	var tasks []string // too many for the job's own list of them
	for i := range 40 {
		tasks = append(tasks, fmt.Sprint(i*i))
	}
	l.submit(jobDesc{Hold: new(true), Array: new(strings.Join(tasks, ",")), CpusPerTask: new(int64(2)), MemoryPerNode: api.Uint64(50)})
	l.submit(Must(capacity.Request{Resources: sized(32, 4096, 3)}.Job(capacity.Candidate{Node: "c0008", Partition: "cloud"}))(t))

	cloud := capacity.Pool{
		Name: "cloud", Maximum: capacity.Amount{CPUs: 512, MiB: 4096000, GPUs: 64}, Reserved: capacity.Amount{CPUs: 133, MiB: 1024000, GPUs: 16},
		Waiting: capacity.Amount{CPUs: 32, MiB: 4096, GPUs: 3}, WaitingJobs: 1, Ready: 6, Maintenance: 2,
	}
	main := capacity.Pool{
		Name: "main", Maximum: capacity.Amount{CPUs: 16, MiB: 16000}, Used: capacity.Amount{CPUs: 6, MiB: 1500},
		Waiting: capacity.Amount{CPUs: 80, MiB: 2000}, WaitingJobs: 40, Ready: 1,
	}
	for _, c := range []client.Client{l.Client, cache.New(l.Client, cache.Options{})} {
		s := loadCapacity(t, c)
		Equal(t, s.Partitions(), []capacity.Pool{cloud, main})
		small, large := main, cloud
		small.Name, large.Name = "16cpu-16000Mi", "64cpu-512000Mi-8xgpu"
		Equal(t, s.MachineTypes(), []capacity.Pool{small, large})

		_, no := verdictOn(t, s, capacity.Request{Resources: sized(11, 0, 0)}, "n0")
		Equal(t, no.String(), "n0: needs 11 CPUs, 10 free")
		rest := capacity.Request{Resources: sized(10, 14500, 0)}
		on, _ := verdictOn(t, s, rest, "n0")
		Equal(t, on, capacity.Candidate{Node: "n0", Partition: "main", Score: 100})
	}
}
