//go:build slurm

package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// agreesWithCommands compares each partition's figures with those of sinfo and squeue.
func (s *mixedSite) agreesWithCommands() {
	s.t.Helper()
	var diff string
	defer func() {
		if diff != "" {
			s.t.Errorf("-commands +capacity:\n%s", diff)
		}
	}()
	Eventually(s.t, "figures that agree", func() bool { // jobs may start or end between the two readings
		got := map[string]capacity.Pool{}
		for _, p := range s.snapshot().Partitions() {
			p.Reserved = capacity.Amount{} // sinfo has no such figure
			got[p.Name] = p
		}
		diff = cmp.Diff(s.poolsByCommands(), got)
		return diff == ""
	})
}

var gpusInGres = regexp.MustCompile(`gpu(?::[a-z(][\w)]*)?:(\d+)`)

func (s *mixedSite) poolsByCommands() map[string]capacity.Pool {
	number := func(text string) int64 { return Must(strconv.ParseInt(text, 10, 64))(s.t) }
	gpus := func(gres string) (n int64) {
		for _, m := range gpusInGres.FindAllStringSubmatch(gres, -1) {
			n += number(m[1])
		}
		return n
	}
	// sinfo counts specialised cores and memory, and does not show them.
	special := map[string]capacity.Amount{s.prefix + "1": {CPUs: 2, MiB: 1000}, s.prefix + "5": {CPUs: 4}}
	pools := map[string]capacity.Pool{}
	for line := range strings.Lines(s.shell(`sinfo -ahN -O 'partitionname: ,nodelist: ,statecomplete: ,cpusstate: ,memory: ,allocmem: ,gres: ,gresused: '
		squeue -ahr -t pending -O 'partition: ,tres-alloc: '`)) {
		f := strings.Fields(line)
		for name := range strings.SplitSeq(f[0], ",") {
			p := pools[name]
			if p.Name = name; len(f) == 2 {
				p.WaitingJobs++
				for _, tres := range api.MustParseTres(f[1]) {
					if sum := map[string]*int64{"cpu": &p.Waiting.CPUs, "mem": &p.Waiting.MiB, "gres/gpu": &p.Waiting.GPUs}[tres.Key()]; sum != nil {
						*sum += *tres.Count
					}
				}
			} else {
				cpus := strings.Split(f[3], "/")
				p.Maximum.CPUs += number(cpus[3]) - special[f[1]].CPUs
				p.Maximum.MiB += number(f[4]) - special[f[1]].MiB
				p.Maximum.GPUs += gpus(f[6])
				p.Used.CPUs, p.Used.MiB, p.Used.GPUs = p.Used.CPUs+number(cpus[0]), p.Used.MiB+number(f[5]), p.Used.GPUs+gpus(strings.Join(f[7:], ""))
				switch state := f[2]; {
				case strings.HasPrefix(state, "down"):
					p.Unhealthy++
				case strings.Contains(state, "drain") || strings.Contains(state, "maint"):
					p.Maintenance++
				default:
					p.Ready++
				}
			}
			pools[name] = p
		}
	}
	return pools
}

// The filter must not be stricter than Slurm either: it passes the largest
// request of each kind, and Slurm refuses one more.
func TestCapacityEdgesAreSlurms(t *testing.T) {
	s := newMixedSite(t)
	grant := func(r capacity.Request, on capacity.Candidate) bool {
		j, err := s.jobs.Allocate(t.Context(), s.complete(Must(r.Job(on))(t)))
		if errors.Is(err, client.ErrConflict) || errors.Is(err, client.ErrInvalid) {
			return false
		}
		s.cancelLater(Must(j, err)(t).GetKey())
		return j.HasState("RUNNING") || !s.cancel(j.GetKey())
	}
	model := func(r capacity.Request, name string) capacity.Request { r.Resources.GPUModel = name; return r }
	of := func(cpus, mib, gpus int64) capacity.Request {
		return capacity.Request{Resources: sized(cpus, mib, gpus), TimeLimit: 5 * time.Minute, PowerUp: true}
	}
	lasting := func(minutes time.Duration) capacity.Request {
		return capacity.Request{TimeLimit: minutes * time.Minute, PowerUp: true}
	}
	Must(reserveNodes(s.jobLab, "n0", 30*time.Minute, nil))(t)
	Must(reserveNodes(s.jobLab, s.nodes[2], 0, func(r *api.V0044ReservationDescMsg) { r.CoreCount = api.Uint32(3) }))(t)
	for _, c := range []struct {
		node, partition int
		over, most      capacity.Request
		message         string
	}{
		{0, 0, model(of(1, 1, 3), "h100"), model(of(3, 1, 2), "h100"), "needs 3 h100 GPUs, 2 free"},
		{0, 0, of(1, 1, 3), of(1, 1, 2), "needs 3 GPUs, 2 free"},
		{0, 0, of(11, 1, 0), of(9, 1, 0), "needs 12 CPUs, 10 free"},
		{1, 0, of(1, 7001, 0), of(1, 6999, 0), "needs 7001 MiB, 7000 free"},
		{1, 0, of(13, 1, 0), of(12, 1, 0), "needs 14 CPUs, 12 free"},
		{2, 0, of(6, 1, 0), of(5, 1, 0), "is reserved by"},
		{5, 1, of(11, 0, 0), of(9, 0, 0), "needs 3600 MiB, 3000 free"},
		{3, 2, of(9, 0, 0), of(4, 0, 0), "needs 12 CPUs, 7 free within the partition's limit"},
		{3, 4, of(1, 1, 0), capacity.Request{}, "oversubscription keeps the job apart"},
		{3, 0, of(17, 0, 0), of(16, 0, 0), "needs 2000 MiB, 1600 free"},
		{1, 3, of(1, 1, 0), capacity.Request{}, "has jobs, and this one needs the whole node"},
		{4, 5, of(7, 0, 0), of(6, 0, 0), "needs 7 CPUs, 6 free within the partition's limit"},
		{4, 1, of(1, 4201, 0), of(1, 4200, 0), "needs 7 CPUs, 6 free"},
		{6, 2, lasting(21), lasting(20), "allows a time limit of 20m0s"},
		{6, 0, lasting(31), lasting(27), "is reserved by"},
	} {
		on := capacity.Candidate{Node: s.nodes[c.node], Partition: s.partitions[c.partition]}
		c.over.Partition, c.most.Partition = on.Partition, on.Partition
		snapshot := s.snapshot()
		if _, no := verdictOn(t, snapshot, c.over, on.Node); !strings.Contains(no.Message(), c.message) || grant(c.over, on) {
			t.Fatalf("%s on %v: the filter says %q; want %q, and a refusal from Slurm\n%s", asJSON(c.over), on, no.Message(), c.message, s.report())
		}
		if _, no := verdictOn(t, snapshot, c.most, on.Node); c.most.PowerUp && (no.Reason != "" || !grant(c.most, on)) {
			t.Fatalf("%s on %v: the filter says %q; want it and Slurm to agree to it\n%s", asJSON(c.most), on, no.Message(), s.report())
		}
	}
	s.shell("scontrol update State=DOWN Reason=test NodeName=@5; scontrol update State=DRAIN Reason=test NodeName=@4")
	s.submit(jobDesc{Partition: new(s.partitions[0] + "," + s.partitions[1]), Array: new("1-9:2"), TresPerNode: new("gres/gpu:a100:2")})
	s.agreesWithCommands()
}

func TestCapacityFeaturesAreSlurms(t *testing.T) {
	s, r := newMixedSite(t), rand.New(rand.NewPCG(1, 0))
	snapshot := s.snapshot()
	script := `try() { sbatch --test-only -p @p0 -w $1 -C "$2" --wrap true 2>/dev/null && echo "$*" true || echo "$*" false; }` + "\n"
	var got []string
	for range 60 * len(seeds(t, 3)) {
		text, node := randomFeatures(r), pick(r, s.nodes[:6]...)
		_, no := verdictOn(t, snapshot, capacity.Request{Features: text, Partition: s.partitions[0], PowerUp: true}, node)
		// --test-only also passes a node that meets no choice in the brackets, so it cannot confirm those refusals.
		if no.Reason == "" || !strings.Contains(text, "[") {
			got = append(got, fmt.Sprint(node, " ", text, " ", no.Reason == ""))
			script += fmt.Sprintf("try %s '%s'\n", node, text)
		}
	}
	want := s.shell(script)
	Equal(t, got, strings.Split(want, "\n"))
	Equal(t, min(strings.Count(want, "true"), strings.Count(want, "false")) > len(got)/5, true)
}

func TestCapacityBackfill(t *testing.T) {
	l := newMixedSite(t) // n0 would stay PLANNED for the next test
	on := capacity.Candidate{Node: l.nodes[4], Partition: l.partitions[0]}
	job := func(cpus int64, limit time.Duration) capacity.Request {
		return capacity.Request{Resources: sized(cpus, 10, 0), Partition: on.Partition, TimeLimit: limit, Backfill: true}
	}
	reason := func(r capacity.Request) capacity.Reason {
		_, no := verdictOn(t, l.snapshot(), r, on.Node)
		return no.Reason
	}
	running := l.submit(Must(job(8, time.Hour).Job(on))(t))
	large := l.submit(jobDesc{Partition: &on.Partition, Constraints: new("fa&fb&fc"), CpusPerTask: new(int64(12)), TimeLimit: api.Uint32(60)})
	l.start(running)
	Equal(t, reason(capacity.Request{TimeLimit: time.Minute}), capacity.ReasonQueue)
	Eventually(t, "a plan for the large job", func() bool { return l.get(large).ScheduledNodes == on.Node })
	Equal(t, reason(job(1, 2*time.Hour)), capacity.ReasonQueue)
	Equal(t, reason(job(1, 30*time.Minute)), "")
	long := l.submit(Must(job(1, 2*time.Hour).Job(on))(t))
	l.start(l.submit(Must(job(1, 30*time.Minute).Job(on))(t)))
	Equal(t, l.states(large, long), []string{"PENDING", "PENDING"})
}
