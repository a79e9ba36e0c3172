package sbatch

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// scriptOf makes a script of directives that have " ; " between them.
func scriptOf(lines string) *string {
	return new("#!/bin/sh\n#SBATCH " + strings.ReplaceAll(lines, " ; ", "\n#SBATCH ") + "\ntrue\n")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: -want +got:\n%s", what, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMerge(t *testing.T) {
	type flags = []jobFlag
	for _, c := range []struct {
		lines     string
		req, want desc
	}{
		{lines: `-J first --comm 'a "b" #c' # -n2 ; -Ja\ b`, want: desc{Name: new("a b"), Comment: new(`a "b" #c`)}},
		{lines: "-HOn4", want: desc{Hold: new(true), Overcommit: new(true), Tasks: new(int64(4))}},
		{lines: "-t 1-0:0:1 --time-min=1:30", want: desc{TimeLimit: api.Uint32(1441), TimeMinimum: api.Uint32(2)}},
		{lines: "-t0", want: desc{TimeLimit: api.Unlimited()}},
		{lines: "--mem=1025K --tmp=1T", want: desc{MemoryPerNode: api.Uint64(2), TemporaryDiskPerNode: new(int64(1 << 20))}},
		{lines: "--mem=0", want: desc{MemoryPerNode: api.Uint64(0)}},
		{lines: "-N1k-2k", want: desc{MinimumNodes: new(int64(1024)), MaximumNodes: new(int64(2048))}},
		{lines: "--priority=TOP", want: desc{Priority: api.Uint32(max32)}},
		{lines: "--priority=0", want: desc{}},
		{lines: "--priority=5 -H", want: desc{Hold: new(true)}},
		{lines: "--oom-kill-step", want: desc{OomKillStep: new(int64(1))}},
		{lines: "--reservation=r --context=c", want: desc{Reservation: new("r"), SelinuxContext: new("c")}},
		{lines: "--requeue=expedite", want: desc{Requeue: new(true), Flags: flags{"EXPEDITED_REQUEUE"}}},
		{lines: "--kill-on-invalid-dep=yes --kill-on-invalid-dep=no", want: desc{Flags: flags{"NO_KILL_INVALID_DEPENDENCY"}}},
		{lines: "--gres=nic,shard:4 --gpus-per-node=a100:1,h100:2", want: desc{TresPerNode: new("gres/gpu:a100:1,gres/gpu:h100:2,gres/nic,gres/shard:4")}},
		{lines: "--gpus-per-task=h100:2 --tres-per-task=cpu:4,license/x=1", want: desc{CpusPerTask: new(int64(4)), TresPerTask: new("gres/gpu:h100=2,license/x=1")}},

		// The request wins, also through a field that excludes the script's.
		{"-J a -p b -H", desc{Name: new(""), Hold: new(false)}, desc{Name: new(""), Hold: new(false), Partition: new("b")}},
		{"--mem=1G", desc{MemoryPerCpu: api.Uint64(5)}, desc{MemoryPerCpu: api.Uint64(5)}},
		{"--mem-per-cpu=1G", desc{MemoryPerNode: api.Uint64(0)}, desc{MemoryPerNode: api.Uint64(0)}},
		{"--mem-per-gpu=1G", desc{MemoryPerNode: api.Uint64(5)}, desc{MemoryPerNode: api.Uint64(5)}},
		{"--mem=1G", desc{MemoryPerTres: new("gres/gpu:5")}, desc{MemoryPerTres: new("gres/gpu:5")}},
		{"-N2-4", desc{Nodes: new("8")}, desc{Nodes: new("8")}},
		{"-N2", desc{MinimumNodes: new(int64(8))}, desc{MinimumNodes: new(int64(8))}},
		{"-N1,2", desc{MaximumNodes: new(int64(8))}, desc{MaximumNodes: new(int64(8))}},
		{"-N4", desc{Tasks: new(int64(2))}, desc{Tasks: new(int64(2)), MinimumNodes: new(int64(2)), MaximumNodes: new(int64(2))}},
		{"--cpus-per-gpu=2", desc{CpusPerTask: new(int64(1))}, desc{CpusPerTask: new(int64(1))}},
		{"--tres-per-task=cpu=2", desc{CpusPerTask: new(int64(1))}, desc{CpusPerTask: new(int64(1))}},
		{"-c2", desc{TresPerTask: new("cpu=1")}, desc{TresPerTask: new("cpu=1")}},
		{"-S2", desc{ThreadSpecification: new(int64(1))}, desc{ThreadSpecification: new(int64(1))}},
		{"--hint=nomultithread", desc{TasksPerCore: new(int64(2))}, desc{TasksPerCore: new(int64(2))}},
		{"--ntasks-per-gpu=2", desc{TasksPerNode: new(int64(1))}, desc{TasksPerNode: new(int64(1))}},
		{"--priority=5", desc{Hold: new(true)}, desc{Hold: new(true)}},
		{"-H", desc{Priority: api.Uint32(5)}, desc{Priority: api.Uint32(5)}},
		{"--uid=root --gid=root", desc{UserId: new("alice")}, desc{UserId: new("alice")}},
		{"-M far -D rel", desc{Clusters: new("near"), CurrentWorkingDirectory: new("/w")}, desc{Clusters: new("near"), CurrentWorkingDirectory: new("/w")}},
		{"--mail-type=END", desc{MailType: []mailType{}}, desc{MailType: []mailType{}}},
		{"--spread-job --kill-on-invalid-dep=yes", desc{Flags: flags{"NO_KILL_INVALID_DEPENDENCY"}}, desc{Flags: flags{"NO_KILL_INVALID_DEPENDENCY", "SPREAD_JOB"}}},
		{"--export=A=1,B=2", desc{Environment: []string{"A=0", "C=0"}}, desc{Environment: []string{"A=0", "C=0", "B=2"}}},
	} {
		req := api.V0044JobSubmitReq{Script: scriptOf(c.lines), Job: c.req}
		must(t, Merge(&req))
		equal(t, c.lines, req.Job, c.want)
	}
}

func TestRefusals(t *testing.T) {
	for script, want := range map[string]string{
		*scriptOf("-n1 ; --bogus"):                        `line 3: unknown option "--bogus"`,
		*scriptOf("--ntasks-per=1"):                       "line 2: --ntasks-per could be any of --ntasks-per-core",
		*scriptOf("--mem=1.5G ; --mem=1G"):                `line 2: "--mem=1.5G": want a whole number`,
		*scriptOf("--mem=9999999999T"):                    "line 2: \"--mem=9999999999T\": want at most",
		*scriptOf("-c 65538"):                             "from 1 to 65533",
		*scriptOf("-n 2000000000 -c 60000"):               "more than Slurm can count",
		*scriptOf("--mem-per-cpu=1 ; -n1 ; --mem=1"):      `line 4: "--mem=1": cannot be used with --mem-per-cpu of line 2`,
		*scriptOf("-G8 ; --gpus-per-task=1 -n4"):          "line 2: \"--gpus=8\": 8 GPUs are not 1 for each of 4 tasks",
		*scriptOf("--cores-per-socket=2"):                 "line 2: \"--cores-per-socket=2\": the REST API has no field",
		*scriptOf("-B 2:4"):                               "no field",
		*scriptOf("--hint=memory_bound"):                  "no field",
		*scriptOf("--resv-ports"):                         "no field",
		*scriptOf("--gres-flags=one-task-per-sharing"):    "no field",
		*scriptOf("-w ./hosts"):                           "names a file",
		*scriptOf("--test-only"):                          "directs the sbatch command",
		*scriptOf("-M other"):                             "its own cluster",
		*scriptOf("-D sub"):                               "absolute path",
		*scriptOf("--propagate=STACK"):                    "ulimit",
		*scriptOf(`-J "" -n2`):                            "line 2: an empty argument",
		*scriptOf("-n1 ; hetjob -n2"):                     "line 3: hetjob separates",
		*scriptOf(strings.Repeat("hetjob ; ", 128) + "#"): "line 129: a heterogeneous job has at most 128",
		"#!/bin/sh\n#SBATCH -n1\r\ntrue\n":                "line 2: the line ends in CRLF",
		"#!/bin/sh\r\n#SBATCH -n1\r\n":                    "line 1: the line ends in CRLF",
		"#!/bin/sh\r#SBATCH -n1\rtrue\r":                  "line 1: the line ends in CR,",
		"\uFEFF#!/bin/sh\n#SBATCH -n1\n":                  "line 1: a byte order mark",
		"#SBATCH -n1\ntrue\n":                             "line 1: a batch script starts with #!",
		"#!/bin/sh\n#SBATCH \u2013n1\n":                   "line 2: \"\u2013n1\" is not an option",
		"#!/bin/sh\ncd\n#PBS -l walltime=1:00\n":          "line 3: #PBS lines are not translated",
	} {
		req := api.V0044JobSubmitReq{Script: &script}
		if err := Apply(&req); !errors.Is(err, slurmerr.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", script, err, want)
		}
		equal(t, "the request after an error", req, api.V0044JobSubmitReq{Script: &script})
	}
}

func TestScriptWithoutDirectivesIsLeftAlone(t *testing.T) {
	req := api.V0044JobSubmitReq{Job: desc{Script: new("#!/bin/sh\n #SBATCH -n1\n#PBS is not used\ntrue\n#SBATCH -n2\n"), CpusPerTask: new(int64(2))}}
	want := *req.DeepCopy()
	must(t, Apply(&req))
	equal(t, "the request", req, want)
}

func TestEditsAfterMergeReachWhatIsDerived(t *testing.T) {
	req := api.V0044JobSubmitReq{Script: scriptOf("-n2 -c2 -o out -D /a")}
	must(t, Merge(&req))
	req.Job.CpusPerTask, req.Job.CurrentWorkingDirectory = new(int64(4)), new("/b")
	must(t, Apply(&req))
	equal(t, "CPUs", *req.Job.MinimumCpus, 8)
	equal(t, "TRES", *req.Job.TresPerTask, "cpu=4")
	equal(t, "output", *req.Job.StandardOutput, "/b/out")
	for _, v := range []string{"SLURM_CPUS_PER_TASK=4", "SLURM_NTASKS=2", "SLURM_SUBMIT_DIR=/b"} {
		equal(t, v, slices.Contains(req.Job.Environment, v), true)
	}
}

func TestComponents(t *testing.T) {
	script := scriptOf("-t5 -pa ; hetjob ; -n2")
	req := api.V0044JobSubmitReq{Job: desc{Script: script, Account: new("x")}}
	must(t, Merge(&req))
	equal(t, "one job, two components", req, api.V0044JobSubmitReq{Jobs: []desc{
		{Script: script, Account: new("x"), TimeLimit: api.Uint32(5), Partition: new("a")},
		{Account: new("x"), TimeLimit: api.Uint32(5), Tasks: new(int64(2))},
	}})

	req = api.V0044JobSubmitReq{Script: script, Jobs: []desc{{}, {Tasks: new(int64(7))}, {}}}
	must(t, Merge(&req))
	equal(t, "three jobs, two components", req.Jobs[1:], []desc{{TimeLimit: api.Uint32(5), Tasks: new(int64(7))}, {TimeLimit: api.Uint32(5)}})

	err := Merge(&api.V0044JobSubmitReq{Script: scriptOf("hetjob ; hetjob"), Jobs: []desc{{}, {}}})
	equal(t, "two jobs, three components", errors.Is(err, slurmerr.ErrInvalid), true)
}

func TestInstant(t *testing.T) {
	zone := time.FixedZone("", -5*3600)
	now := time.Date(2030, 12, 31, 13, 0, 0, 0, zone)
	for text, want := range map[string]string{
		"now": "2030-12-31 13:00:00", "NOW+90": "2030-12-31 13:01:30", "now-1day": "2030-12-30 13:00:00",
		"noon": "2031-01-01 12:00:00", "teatime": "2030-12-31 16:00:00", "13:00": "2031-01-01 13:00:00",
		"12:00AM": "2031-01-01 00:00:00", "1:05 pm": "2030-12-31 13:05:00", "today1:00": "2030-12-31 01:00:00",
		"tomorrow": "2031-01-01 00:00:00", "tomorrow teatime": "2031-01-01 16:00:00", "12/31": "2031-12-31 00:00:00",
		"12/31-14:00": "2030-12-31 14:00:00", "010232": "2032-01-02 00:00:00", "2031-02-03T04:05:06": "2031-02-03 04:05:06",
	} {
		got, err := instant(text, now)
		must(t, err)
		equal(t, text, got.In(zone).Format(time.DateTime), want)
	}
}

func TestEveryOptionIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/batch.md")
	must(t, err)
	for _, o := range options {
		if !regexp.MustCompile("`--" + o.name + "[`=]").Match(page) {
			t.Errorf("--%s is missing", o.name)
		}
	}
}

// FuzzApply takes the request's own fields from a second script.
func FuzzApply(f *testing.F) {
	corpus, err := os.ReadFile("../internal/conformance/testdata/sbatch.txt")
	if err != nil {
		f.Fatal(err)
	}
	lines := strings.Split(strings.ReplaceAll(string(corpus), "\n!", "\n"), "\n")
	for i, line := range lines {
		f.Add(line, "")
		f.Add(line, lines[(i+3)%len(lines)])
	}
	f.Fuzz(func(t *testing.T, lines, own string) {
		synctest.Test(t, func(t *testing.T) { // stops the clock
			req := api.V0044JobSubmitReq{Script: scriptOf(own), Job: desc{CurrentWorkingDirectory: new("/w")}}
			_ = Merge(&req)
			req.Script = scriptOf(lines)
			checkApply(t, req)
		})
	})
}

func checkApply(t *testing.T, req api.V0044JobSubmitReq) {
	before, merged, applied := *req.DeepCopy(), req, req
	if err := Apply(&applied); err != nil {
		equal(t, err.Error(), errors.Is(err, slurmerr.ErrInvalid), true)
		equal(t, "after an error", applied, before)
		return
	}
	must(t, Merge(&merged))
	equal(t, "what the request points to", req, before)
	for _, c := range []struct {
		what     string
		from, to api.V0044JobSubmitReq
		step     func(*api.V0044JobSubmitReq) error
	}{
		{"Merge twice", merged, merged, Merge}, {"Merge, Apply", merged, applied, Apply},
		{"Apply twice", applied, applied, Apply}, {"Apply, Merge", applied, applied, Merge},
	} {
		must(t, c.step(&c.from))
		equal(t, c.what, c.from, c.to)
	}
	got, own := jobdesc.Components(&merged)[0], jobdesc.Components(&before)[0]
	own.Flags, own.Environment = nil, nil // these grow
	overlaid := got.DeepCopy()
	field.Merge(overlaid, own)
	equal(t, "the request's fields", got, overlaid)
}
