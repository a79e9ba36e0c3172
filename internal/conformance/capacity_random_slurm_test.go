//go:build slurm

package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// Each round upsets the site, and then sends every node a job that the filter
// passes, mostly one at the very edge. Slurm must start them all.
func TestCapacityCandidatesStart(t *testing.T) {
	for _, seed := range seeds(t, 3) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w := &fitWalk{mixedSite: newMixedSite(t), r: rand.New(rand.NewPCG(seed, 7)), reasons: map[capacity.Reason]int{}}
			for range 5 {
				w.round()
			}
			t.Logf("%d jobs started; rejections: %v", w.started, w.reasons)
			if w.started < 8 || len(w.reasons) < 7 {
				t.Error("the walk is too one-sided to show much")
			}
		})
	}
}

type fitWalk struct {
	*mixedSite
	r       *rand.Rand
	running []types.ObjectKey
	started int
	reasons map[capacity.Reason]int
}

func (w *fitWalk) round() {
	w.running = slices.DeleteFunc(w.running, func(key types.ObjectKey) bool {
		// The sleeping node never boots, and Slurm would requeue its job.
		return (w.r.IntN(2) == 0 || w.get(key).HasState("CONFIGURING")) && w.cancel(key)
	})
	w.upset()
	// A job for a whole node, which has to wait if the node is in use.
	rival := jobDesc{Partition: new(pick(w.r, w.partitions[:2]...)), Shared: []api.V0044JobDescMsgShared{"none"}, MemoryPerNode: api.Uint64(10)}
	if rival.TimeLimit = api.Uint32(5); w.r.IntN(4) > 0 {
		rival.Partition, rival.RequiredNodes = &w.partitions[0], []string{pick(w.r, w.nodes[:sleepingNode]...)}
	} else {
		rival.Constraints = new("fa&fb")
	}
	if w.r.IntN(4) > 0 { // otherwise some nodes are still completing
		Eventually(w.t, "cancelled jobs to leave", func() bool { return w.shell("squeue -aht completing") == "" })
	}
	rivalKey := w.submit(rival)

	s, sent := w.snapshot(), map[types.ObjectKey]string{}
	for _, node := range w.nodes {
		if r, on, found := w.passing(s, node); found {
			text := fmt.Sprint(asJSON(r), " on ", on)
			j, err := w.jobs.Create(w.t.Context(), w.request("sleep 600", Must(r.Job(on))(w.t)))
			if err != nil {
				w.t.Fatalf("%s passed the filter: %v\n%s", text, err, w.report())
			}
			w.cancelLater(j.GetKey())
			sent[j.GetKey()] = text
		}
	}
	for key, text := range sent {
		w.awaitStart(key, text)
		w.running = append(w.running, key)
	}
	slices.Sort(w.running)
	w.agreesWithCommands()
	w.cancel(rivalKey)
}

func (s *mixedSite) cancel(key types.ObjectKey) bool {
	OK(s.t, s.jobs.Delete(s.t.Context(), key))
	return true
}

// awaitStart gives up before backfill, which runs every 30 seconds, can be counted on.
func (w *fitWalk) awaitStart(key types.ObjectKey, text string) {
	deadline := time.Now().Add(25 * time.Second)
	Eventually(w.t, "the start of "+text, func() bool {
		late, j := time.Now().After(deadline), w.get(key)
		if j.HasState("RUNNING") {
			w.started++
			return true
		}
		if late {
			w.t.Fatalf("job %s passed the filter and is %v (%s): %s\n%s", key, j.JobState, j.StateReason, text, w.report())
		}
		return false
	})
}

// upset drains a node or reserves some of one, now or later.
func (w *fitWalk) upset() {
	node, nodes := pick(w.r, w.nodes[:len(w.nodes)-1]...), client.Nodes(w.Client)
	switch w.r.IntN(6) {
	case 0:
		Must(nodes.Drain(w.t.Context(), types.ObjectKey(node), "test"))(w.t)
	case 1:
		Must(nodes.Undrain(w.t.Context(), types.ObjectKey(node)))(w.t)
	default:
		if !w.Has(V43) { // TestCapacityFigures checks the refusal
			return
		}
		_, err := reserveNodes(w.jobLab, node, pick(w.r, 0, 0, 15*time.Minute, time.Hour), func(r *api.V0044ReservationDescMsg) {
			r.Partition, r.Flags = &w.partitions[0], pick(w.r, nil, []api.V0044ReservationDescMsgFlags{"IGNORE_JOBS"},
				[]api.V0044ReservationDescMsgFlags{"IGNORE_JOBS", "DAILY"})
			if w.r.IntN(2) == 0 {
				r.CoreCount = api.Uint32(1 + w.r.IntN(3))
			}
		})
		if !errors.Is(err, client.ErrConflict) && !errors.Is(err, client.ErrInvalid) { // the node is taken
			OK(w.t, err)
		}
	}
}

// passing finds a request that the filter passes on the node, and grows it for as long as it does.
func (w *fitWalk) passing(s *capacity.Snapshot, node string) (r capacity.Request, on capacity.Candidate, found bool) {
	passes := func(next capacity.Request) bool {
		c, no := verdictOn(w.t, s, next, node)
		if no.Reason != "" {
			w.reasons[no.Reason]++
			return false
		}
		r, on, found = next, c, true
		return true
	}
	for range 100 {
		if passes(w.randomRequest()) {
			break
		}
	}
	if !found {
		return r, on, false
	}
	for _, grow := range []func(*capacity.Request, int64){
		func(r *capacity.Request, n int64) { r.Resources.CPU.Set(r.Resources.CPUs() + n) },
		func(r *capacity.Request, n int64) { r.Resources.Memory.Set((r.Resources.MiB() + n) << 20) },
		func(r *capacity.Request, n int64) {
			r.Resources.GPU.Set(r.Resources.GPUs() + n*min(r.Resources.MiB(), 1))
		},
		func(r *capacity.Request, n int64) { r.TimeLimit += time.Duration(n) * time.Minute },
	} {
		if w.r.IntN(3) > 0 {
			continue
		}
		for step := int64(1 << 14); step > 0; step /= 2 {
			next := r
			grow(&next, step)
			passes(next)
		}
	}
	return r, on, true
}

func (w *fitWalk) randomRequest() capacity.Request {
	r := capacity.Request{
		Resources: sized(w.r.Int64N(6), pick(w.r, 0, 1+w.r.Int64N(2000)), 0), Partition: pick(w.r, append(w.partitions, "")...),
		TimeLimit: pick(w.r, 0, 5*time.Minute, 30*time.Minute), Exclusive: w.r.IntN(8) == 0, PowerUp: w.r.IntN(20) > 0,
		Features: pick(w.r, "", "", randomFeatures(w.r)),
	}
	if r.Resources.MiB() > 0 && w.r.IntN(2) == 0 {
		r.Resources.GPU.Set(1)
		r.Resources.GPUModel = pick(w.r, "", "a100", "h100")
	}
	return r
}

func randomFeatures(r *rand.Rand) string {
	name := func() string { return pick(r, "fa", "fb", "fc", "fa", "fb", "fc", "fa", "fb", "fc", "ib", "nowhere") }
	join := func(term func() string, operators ...string) string {
		text := term()
		for range r.IntN(3) {
			text += pick(r, operators...) + term()
		}
		return text
	}
	term := func() string { return pick(r, name(), name(), "("+join(name, "&", "|")+")") }
	if r.IntN(4) == 0 {
		brackets := "[" + join(term, "|") + "]"
		return pick(r, brackets, term()+"&"+brackets, brackets+"&"+term())
	}
	return join(term, "&", "|", "|", ",")
}
