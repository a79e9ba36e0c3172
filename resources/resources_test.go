package resources_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/resources"
	"github.com/slurmclient/slurm-client/sbatch"
)

var q = resource.MustParse

func Example() {
	job := api.V0044JobDescMsg{}
	r := resources.Requirements{
		CPU: resource.MustParse("1500m"), Memory: resource.MustParse("1G"), GPU: resource.MustParse("2"), GPUModel: "h100",
	}
	if err := r.ApplyTo(&job); err != nil {
		panic(err)
	}
	fmt.Println(*job.CpusPerTask, job.MemoryPerNode, *job.TresPerTask)
	// Output: 2 954 gres/gpu:h100=2
}

func TestRoundsUp(t *testing.T) {
	for text, want := range map[string][2]int64{
		"0": {0, 0}, "1n": {1, 1}, "1001m": {2, 1}, "1Mi": {1 << 20, 1}, "1048577": {1<<20 + 1, 2},
		"0.1Gi": {107374183, 103}, "1e30": {math.MaxInt64, 1 << 43}, "1e999999999": {math.MaxInt64, 1 << 43},
	} {
		r := resources.Requirements{CPU: q(text), Memory: q(text), GPU: q(text)}
		Equal(t, [3]int64{r.CPUs(), r.MiB(), r.GPUs()}, [3]int64{want[0], want[1], want[0]})
	}
}

func TestApplyToRefuses(t *testing.T) {
	for name, r := range map[string]resources.Requirements{
		"cpu": {CPU: q("65538")}, "memory": {Memory: q("-1")}, "gpu": {GPUModel: "h100"},
		"gpuModel": {CPU: q("1"), GPU: q("1"), GPUModel: "a=1,gres/gpu"},
	} {
		var job api.V0044JobDescMsg
		err := r.ApplyTo(&job)
		Is(t, err, client.ErrInvalid)
		e, _ := errors.AsType[*client.Error](err)
		Equal(t, e.Fields, []string{name})
		Equal(t, job, api.V0044JobDescMsg{})
	}
}

func TestApplyToReplaces(t *testing.T) {
	job := api.V0044JobDescMsg{
		Tasks: new(int64(3)), MemoryPerNode: api.Uint64(9), TresPerJob: new("gres/gpu:8"),
		TresPerNode: new("gres/gpu:a100:1,gres/nic:1"), TresPerTask: new("cpu=9,license/x=1"),
	}
	OK(t, resources.Requirements{CPU: q("3"), Memory: q("1000Mi"), GPU: q("1")}.ApplyTo(&job))
	Equal(t, job, api.V0044JobDescMsg{
		Tasks: new(int64(3)), CpusPerTask: new(int64(3)), MemoryPerCpu: api.Uint64(334),
		TresPerNode: new("gres/nic:1"), TresPerTask: new("license/x=1,gres/gpu=1"),
	})
}

func TestEachTaskGetsWhatItAsksFor(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		tasks := 1 + rng.Int64N(5)
		r := resources.Requirements{CPU: q(fmt.Sprint(1+rng.IntN(9000), "m")), Memory: q(fmt.Sprint(1 + rng.Int64N(1<<36))), GPU: q(fmt.Sprint(rng.IntN(3)))}
		job := api.V0044JobDescMsg{Tasks: &tasks}
		OK(t, r.ApplyTo(&job))
		total := resources.Of(&job)
		Equal(t, [2]int64{total.CPUs(), total.GPUs()}, [2]int64{tasks * r.CPUs(), tasks * r.GPUs()})
		if spare := total.MiB()/tasks - r.MiB(); spare < 0 || spare >= r.CPUs() {
			t.Fatalf("%d tasks of %v got %d MiB", tasks, &r.Memory, total.MiB())
		}
	}
}

func TestOf(t *testing.T) {
	for line, want := range map[string][3]int64{
		"-J x":                                       {1, 0, 0},
		"-n4 -c2 --mem-per-cpu=100":                  {8, 800, 0},
		"-N2-4 --ntasks-per-node=3 --mem=10":         {12, 40, 0},
		"-N1-9:3 --mincpus=5 --gres=gpu":             {35, 0, 7},
		"-n5 --ntasks-per-node=2 --mem=10":           {5, 30, 0},
		"-w n[1-3] --gres=gpu:a:1,gpu:b:2":           {3, 0, 9},
		"-G3 --cpus-per-gpu=4 --mem-per-gpu=5":       {12, 15, 3},
		"-n1 --gres=gpu:2 --ntasks-per-gpu=2":        {4, 0, 2},
		"-O -n64 -c2":                                {2, 0, 0},
		"-N900000000 --mem=4000000000 --gres=gpu:9p": {900000000, 1 << 43, math.MaxInt64},
	} {
		req := api.V0044JobSubmitReq{Script: new("#!/bin/sh\n#SBATCH " + line)}
		OK(t, sbatch.Merge(&req))
		if r := resources.Of(&req.Job); [3]int64{r.CPUs(), r.MiB(), r.GPUs()} != want {
			t.Errorf("%s: got %d CPUs, %d MiB and %d GPUs, want %v", line, r.CPUs(), r.MiB(), r.GPUs(), want)
		}
	}
}

func FuzzQuantity(f *testing.F) {
	for _, seed := range []string{"1", "500m", "0.1Gi", "1e99", "1e-99999999", "-1", "4GB", "1.2.3", "9223372036854775807Ei"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var r resources.Requirements
		if yaml.Unmarshal([]byte("memory: "+strconv.Quote(text)), &r) != nil || r.Validate(nil) != nil {
			return
		}
		if resource.NewQuantity(r.MiB()<<20, resource.BinarySI).Cmp(r.Memory) < 0 || resource.NewQuantity((r.MiB()-1)<<20, resource.BinarySI).Cmp(r.Memory) >= 0 {
			t.Fatalf("%q became %d MiB", text, r.MiB())
		}
	})
}
