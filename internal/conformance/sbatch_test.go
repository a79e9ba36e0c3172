package conformance

import (
	"context"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/submit"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/resources"
	"github.com/slurmclient/slurm-client/sbatch"
	"github.com/slurmclient/slurm-client/types"
)

// heldScript expands a line of testdata/sbatch.txt.
func heldScript(line string) string {
	script := "#!/bin/sh\n#SBATCH --hold\n"
	for part := range strings.SplitSeq(line, " ; ") {
		text, verbatim := strings.CutPrefix(part, ">")
		if !verbatim {
			text = "#SBATCH " + text
		}
		script += text + "\n"
	}
	return script + "true\n"
}

func scriptRequest(script string) api.V0044JobSubmitReq {
	return api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
		Script: &script, CurrentWorkingDirectory: new("/tmp"), Environment: []string{"PATH=/usr/bin"},
	}}
}

// createWhole creates a job, and cancels all its parts when the test ends.
func createWhole(t *testing.T, c client.Client, req api.V0044JobSubmitReq) *types.V0044Job {
	t.Helper()
	job := Must(client.Jobs(c).Create(t.Context(), req))(t)
	t.Cleanup(func() { OK(t, client.Jobs(c).Delete(context.Background(), job.GetKey(), client.WholeJob)) })
	return job
}

func TestSbatchLinesAreRead(t *testing.T) {
	e := New(t)
	req := scriptRequest(heldScript("-J mine -t 1:30:00 -c2 --mem=1G --comment=script"))
	req.Job.Comment, req.Job.MemoryPerCpu = new("request"), api.Uint64(50)
	job := createWhole(t, e.Client, req)
	Equal(t,
		[]any{job.Name, job.Hold, job.TimeLimit, job.CpusPerTask, job.Comment, job.MemoryPerCpu, job.MemoryPerNode.Set},
		[]any{"mine", true, api.Uint32(90), api.Uint16(2), "request", api.Uint64(50), false})

	req = scriptRequest(heldScript("-b now+1hour"))
	req.Job.Hold = new(false)
	Equal(t, createWhole(t, e.Client, req).Hold, false)

	req.Job.Script = new("#!/bin/sh\n#SBATCH -b now+1hour --priority=5\n")
	Equal(t, createWhole(t, e.Client, req).Priority, api.Uint32(5))

	leader := createWhole(t, e.Client, scriptRequest(heldScript("-t7 ; hetjob ; -n2")))
	second := Must(client.Jobs(e.Client).Get(t.Context(), leader.GetKey()+"+1"))(t)
	Equal(t, []any{second.Tasks, second.TimeLimit}, []any{api.Uint32(2), api.Uint32(7)})
}

func TestSbatchAppliedBeforeCreate(t *testing.T) {
	req := scriptRequest(heldScript("--hint=multithread -c2"))
	OK(t, sbatch.Apply(&req))
	Equal(t, createWhole(t, New(t).Client, req).CpusPerTask, api.Uint16(2))
}

func TestSbatchMistakesSubmitNothing(t *testing.T) {
	e := New(t)
	name := Name("mistake")
	for script, want := range map[string]string{
		heldScript("--bogus"):                               "line 3",
		heldScript("-n1 ; --test-only"):                     "line 4",
		strings.ReplaceAll(heldScript("-n1"), "\n", "\r\n"): "line 1: the line ends in CRLF",
		"#!/bin/sh\r\nexit 0\r\n":                           "line 1: the line ends in CRLF",
		"#!/bin/sh\ntrue\nexit 0\r\n":                       "line 3: the line ends in CRLF",
		"\uFEFF#!/bin/sh\nexit 0\n":                         "line 1: a byte order mark",
	} {
		req := scriptRequest(script)
		req.Job.Name = &name
		_, err := client.Jobs(e.Client).Create(t.Context(), req)
		Is(t, err, client.ErrInvalid)
		Equal(t, strings.Contains(err.Error(), want), true)
	}
	Equal(t, len(Must(client.Jobs(e.Client).List(t.Context(), client.MatchingFields{"name": name}))(t).Items), 0)
}

func TestSbatchLinesMeetTheLimits(t *testing.T) {
	q := resource.MustParse
	l := newJobLab(t)
	c := submit.NewClient(l.Client, submit.Limits(
		resources.Requirements{CPU: q("2"), Memory: q("300Mi")}, resources.Requirements{CPU: q("4")}))
	job := createWhole(t, c, scriptRequest(heldScript("-n2")))
	Equal(t, []any{job.Cpus, job.MemoryPerCpu}, []any{api.Uint32(4), api.Uint64(150)})
	Is(t, Err(client.Jobs(c).Create(t.Context(), scriptRequest(heldScript("-n3")))), client.ErrInvalid)

	l.awaitIdle()
	granted := Must(client.Jobs(c).Allocate(t.Context(), api.V0044JobDescMsg{CurrentWorkingDirectory: new("/tmp")}))(t)
	OK(t, client.Jobs(c).Delete(t.Context(), granted.GetKey()))
	Equal(t, []any{granted.CpusPerTask, granted.MemoryPerNode}, []any{api.Uint16(2), api.Uint64(300)})
}
