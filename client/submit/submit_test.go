package submit_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/client/submit"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/resources"
	"github.com/slurmclient/slurm-client/sbatch"
	"github.com/slurmclient/slurm-client/types"
)

func Example() {
	c := submit.NewClient(fake.NewCluster().Client(), submit.Limits(
		resources.Requirements{CPU: resource.MustParse("1"), Memory: resource.MustParse("512Mi")},
		resources.Requirements{CPU: resource.MustParse("8"), Memory: resource.MustParse("16Gi")},
	))
	_, err := client.Jobs(c).Create(context.Background(), api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
		Script:                  new("#!/bin/sh\n#SBATCH --ntasks=4 --mem-per-cpu=8G\nsrun ./solve\n"),
		CurrentWorkingDirectory: new("/tmp"),
		Environment:             []string{"PATH=/usr/bin:/bin"},
	}})
	fmt.Println(err)
	// Output: slurm: create Job: invalid: memory: the job asks for 32Gi, over the limit of 16Gi
}

var q = resource.MustParse

func request(lines string) api.V0044JobSubmitReq {
	return api.V0044JobSubmitReq{Script: new("#!/bin/sh\n#SBATCH " + strings.ReplaceAll(lines, " ; ", "\n#SBATCH "))}
}

// recorded returns a client with hooks, and the requests that get past them.
func recorded(hooks ...submit.Hook) (client.Client, *[]api.V0044JobSubmitReq) {
	var sent []api.V0044JobSubmitReq
	return submit.NewClient(interceptor.NewClient(nil, interceptor.Funcs{
		Create: func(_ context.Context, _ client.Client, _ types.Object, req any, _ ...client.CreateOption) error {
			sent = append(sent, req.(api.V0044JobSubmitReq))
			return nil
		},
	}), hooks...), &sent
}

func TestValidateSeesTheJobAsItIsSent(t *testing.T) {
	var seen api.V0044JobDescMsg
	c, sent := recorded(
		submit.Hook{Validate: func(_ context.Context, job submit.Job) error { seen = *job.Components[0]; return nil }},
		submit.Hook{Default: func(_ context.Context, job submit.Job) error {
			d := job.Components[0]
			*d.CpusPerTask *= 2
			*d.Name = "hooked"
			d.Qos = nil
			return nil
		}},
	)
	req := request("-c2 -q high")
	req.Job.Name = new("mine")
	before := req.DeepCopy()
	OK(t, c.Create(t.Context(), &types.V0044Job{}, &req))
	Equal(t, &req, before)
	OK(t, sbatch.Apply(&(*sent)[0])) // as the client does
	Equal(t, seen, (*sent)[0].Job)
	Equal(t, []any{*seen.Name, *seen.Qos, slices.Contains(seen.Environment, "SLURM_CPUS_PER_TASK=4")}, []any{"hooked", "high", true})
}

func TestErrorsOfHooks(t *testing.T) {
	closed := errors.New("closed on Sundays")
	for returned, want := range map[error]error{
		closed: client.ErrInvalid, client.ErrForbidden: client.ErrForbidden, client.ErrNotFound: client.ErrInvalid,
		&client.Error{Reason: client.ErrUnavailable}: client.ErrUnavailable,
	} {
		c, sent := recorded(submit.Hook{Validate: func(context.Context, submit.Job) error { return returned }})
		_, err := client.Jobs(c).Create(t.Context(), request("-n1"))
		Is(t, err, want)
		Equal(t, []any{errors.Is(err, closed), errors.Is(err, client.ErrNotFound), len(*sent)}, []any{errors.Is(returned, closed), false, 0})
	}
}

func TestOtherKindsPass(t *testing.T) {
	c := submit.NewClient(fake.NewCluster().Client(), submit.Hook{Default: func(context.Context, submit.Job) error { return errors.New("no") }})
	Must(client.Qos(c).Create(t.Context(), api.V0044Qos{Name: new("q")}))(t)
	Is(t, c.Create(t.Context(), &types.V0044Job{}, (*api.V0044JobSubmitReq)(nil)), client.ErrInvalid)
}

func TestLimits(t *testing.T) {
	defaults := resources.Requirements{CPU: q("2"), Memory: q("1Gi")}
	ceiling := resources.Requirements{CPU: q("8"), Memory: q("8Gi"), GPU: q("2")}
	for lines, want := range map[string]string{
		"-J x":                           "2 1024",
		"-n3":                            "6 3072",
		"-c8 --mem=8G -G2":               "8 8192",
		"--tres-per-task=cpu=3":          "3 1024",
		"-a 1-100 --mem-per-cpu=10":      "2 20",
		"-n5":                            "cpu: the job asks for 10, over the limit of 8",
		"-N1-9 -c1 --mem=1":              "cpu: the job asks for 9, over the limit of 8",
		"-c5 ; hetjob ; -c4":             "cpu: the job asks for 9, over the limit of 8",
		"--mincpus=9":                    "cpu: the job asks for 9, over the limit of 8",
		"-G2 --cpus-per-gpu=5":           "cpu: the job asks for 10, over the limit of 8",
		"--exclusive":                    "cpu: the job asks for whole nodes, which may be over the limit of 8",
		"--mem=8193":                     "memory: the job asks for 8193Mi, over the limit of 8Gi",
		"-N2 --mem=5G":                   "memory: the job asks for 10Gi, over the limit of 8Gi",
		"-G2 --mem-per-gpu=5G":           "memory: the job asks for 10Gi, over the limit of 8Gi",
		"--mem=0":                        "memory: the job asks for all that its nodes have, which may be over the limit of 8Gi",
		"-n3 --gpus-per-task=h100:1 -c1": "gpu: the job asks for 3, over the limit of 2",
	} {
		c, sent := recorded(submit.Limits(defaults, ceiling))
		var got string
		if _, err := client.Jobs(c).Create(t.Context(), request(lines)); err != nil {
			Is(t, err, client.ErrInvalid)
			got = strings.TrimPrefix(err.Error(), "slurm: create Job: invalid: ")
		} else {
			total := resources.Of(&(*sent)[0].Job)
			got = fmt.Sprint(total.CPUs(), total.MiB())
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", lines, got, want)
		}
	}
}

func TestLimitsSeeAllocations(t *testing.T) {
	var allocation bool
	c, sent := recorded(
		submit.Hook{Default: func(_ context.Context, job submit.Job) error { allocation = job.Allocation; return nil }},
		submit.Limits(resources.Requirements{CPU: q("2")}, resources.Requirements{CPU: q("4")}),
	)
	Must(client.Jobs(c).Allocate(t.Context(), api.V0044JobDescMsg{}))(t)
	Equal(t, []any{allocation, *(*sent)[0].Job.CpusPerTask}, []any{true, int64(2)})
	Is(t, Err(client.Jobs(c).Allocate(t.Context(), api.V0044JobDescMsg{Tasks: new(int64(3))})), client.ErrInvalid)
}
