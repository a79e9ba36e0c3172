//go:build slurm

package conformance

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/sbatch"
)

// submitted is what Slurm made of a script.
type submitted struct {
	Records []api.V0044JobInfo
	// Env holds the variables of the batch script.
	Env map[string]string
	// Unlisted holds the settings that no reply shows, from the controller's log.
	Unlisted []string
}

// routes submits scripts both ways.
type routes struct {
	*Env
	dir string // the lab's state, as this process sees it
}

func newRoutes(t *testing.T) routes {
	r := routes{Slurm(t), filepath.Dir(os.Getenv("SLURM_JWT_KEY_FILE"))}
	r.Run("scontrol", "setdebug", "debug3")
	t.Cleanup(func() { r.Run("scontrol", "setdebug", "info") })
	return r
}

func (r routes) viaSbatch(t *testing.T, script string) (*submitted, error) {
	logged := Must(os.Stat(r.dir + "/log/slurmctld"))(t).Size()
	out := r.Run("sh", "-c", `cd /tmp; printf %s "$1" | sbatch --parsable 2>&1; true`, "sh", script)
	if strings.Contains(script, " -Q") { // hides the id
		out = r.Run("sh", "-c", "squeue -h -o %A -S -i | head -1")
	}
	id := regexp.MustCompile(`(?m)^\d+$`).FindString(out)
	if id == "" {
		return nil, errors.New(out)
	}
	return r.collect(t, id, logged), nil
}

func (r routes) viaClient(t *testing.T, script string) (*submitted, error) {
	logged := Must(os.Stat(r.dir + "/log/slurmctld"))(t).Size()
	req := scriptRequest(script)
	if strings.Contains(script, "-D ") {
		req.Job.CurrentWorkingDirectory = nil
	}
	job, err := client.Jobs(r.Client).Create(t.Context(), req, client.SkipReadBack)
	if err != nil {
		return nil, err
	}
	return r.collect(t, string(job.GetKey()), logged), nil
}

var (
	unlisted = regexp.MustCompile(`\b(kill_on_node_fail|open_mode|overcommit|acctg_freq|signal|wait_all_nodes|core_spec|thread_spec|requeue|mem_bind|bitflags)=\S*`)
	// These describe the shell that ran sbatch, or are a spelling that srun no longer reads.
	ofSubmitter = regexp.MustCompile(`^(PATH|PWD|OLDPWD|SLURM_(CONF|RLIMIT_.*|UMASK|PRIO_PROCESS|SUBMIT_HOST|.*_PACK_GROUP_\d+))$`)
)

// collect reads a job and cancels it. logged is the size of the controller's log before the submission.
func (r routes) collect(t *testing.T, id string, logged int64) *submitted {
	defer func() { Must(r.Client.API().SlurmV0044DeleteJobWithResponse(t.Context(), id, nil))(t) }()
	s := &submitted{Env: map[string]string{}}
	s.Records = Must(r.Client.API().SlurmV0044GetJobWithResponse(t.Context(), id, nil))(t).JSON200.Jobs
	saved := Must(os.ReadFile(fmt.Sprintf("%s/state/hash.%s/job.%s/environment", r.dir, id[len(id)-1:], id)))(t)
	for v := range strings.SplitSeq(string(saved[4:]), "\x00") {
		if name, value, ok := strings.Cut(v, "="); ok && !ofSubmitter.MatchString(name) {
			s.Env[name] = value
		}
	}
	log := Must(os.ReadFile(r.dir + "/log/slurmctld"))(t)
	for _, setting := range unlisted.FindAllString(string(log[logged:]), -1) {
		name, value, _ := strings.Cut(setting, "=")
		switch number, list, _ := strings.Cut(value, ":"); name {
		case "mem_bind": // slurmrestd leaves the bits that have no name set, and all of them for "unset"
			n, _ := strconv.Atoi(number)
			setting = fmt.Sprint(name, "=", n%0xfffe&0xbf, ":", list)
		case "bitflags": // the record shows the rest
			n, _ := strconv.ParseUint(value, 0, 64)
			setting = fmt.Sprint("stepmgr=", n>>41&1)
		}
		s.Unlisted = append(s.Unlisted, setting)
	}
	if len(s.Unlisted) == 0 {
		t.Fatal("the controller did not log the job's description")
	}
	return s
}

var sameJob = cmp.Options{
	cmpopts.IgnoreFields(api.V0044JobInfo{}, "JobId", "StepId", "ArrayJobId", "HetJobId", "HetJobIdSet", "SubmitTime",
		"StartTime", "EndTime", "LastSchedEvaluation", "SubmitLine", "AllocatingNode", "StdinExpanded", "StdoutExpanded", "StderrExpanded"),
	// The scheduler sets these when it first passes the job, which may be before or after it is read.
	cmpopts.IgnoreFields(api.V0044JobInfo{}, "AccrueTime"),
	cmpopts.IgnoreSliceElements(func(f api.V0044JobInfoFlags) bool { return f == "DEPENDENT" }),
	// "now+1hour" is read a moment later the second time.
	cmp.FilterPath(func(p cmp.Path) bool {
		return slices.Contains([]string{".EligibleTime", ".Deadline"}, p.Last().String())
	}, cmp.Comparer(func(a, b api.V0044Uint64NoValStruct) bool { return max(a.Number-b.Number, b.Number-a.Number) < 20 })),
}

// changedSince2411 matches what sbatch 24.11 reads in another way than 26.05, which package sbatch follows.
var changedSince2411 = regexp.MustCompile(`--resources|--gpus-per-task=\d -G|--gres=gpu:1 --gpus-per-node|--mail-type.*--mail-type`)

// hideExpandedIDs takes each job's own id out of its paths, which v0.0.42 shows expanded.
func hideExpandedIDs(both ...*submitted) {
	for _, s := range both {
		for i := 0; s != nil && i < len(s.Records); i++ {
			j := &s.Records[i]
			hide := func(path string) string { return strings.Replace(path, fmt.Sprint(j.JobId), "ID", 1) }
			j.StandardOutput, j.StandardError = hide(j.StandardOutput), hide(j.StandardError)
		}
	}
}

// compare reports whether sbatch took the script.
func (r routes) compare(t *testing.T, line string) bool {
	script := heldScript(line)
	want, refusal := r.viaSbatch(t, script)
	got, err := r.viaClient(t, script)
	if errors.Is(err, client.ErrUnsupported) && r.Lacks(V44, err) {
		return refusal == nil || strings.Contains(line, "-segments") // which sbatch 24.11 lacks too
	}
	if r.Release() == "24.11" && changedSince2411.MatchString(line) {
		t.Logf("not compared, as sbatch has changed: %s", line)
		return err == nil
	}
	if !r.Has(V43) {
		hideExpandedIDs(want, got)
	}
	// sbatch does not always see the count of tasks in -N or -w. slurmctld does, and so the client takes these.
	if refusal != nil && strings.Contains(refusal.Error(), "used without either --gpus or -n") && line != "-pcloud --gpus-per-task=1" {
		return false
	}
	if refusal != nil || err != nil {
		if refusal == nil || !errors.Is(err, client.ErrInvalid) {
			t.Errorf("%s\nsbatch: %v\nclient: %v", line, refusal, err)
		}
		return refusal == nil
	}
	if strings.Contains(script, "-D ") { // the client has no other directory to be in
		want.Env["SLURM_SUBMIT_DIR"] = want.Records[0].CurrentWorkingDirectory
	}
	// Where tasks follow from other counts, sbatch leaves these to slurmd, which sets the same.
	if tasks := want.Records[0].Tasks.String(); want.Env["SLURM_NTASKS"] == "" {
		maps.DeleteFunc(got.Env, func(k, v string) bool { return (k == "SLURM_NTASKS" || k == "SLURM_NPROCS") && v == tasks })
	}
	if diff := cmp.Diff(want, got, sameJob); diff != "" {
		t.Errorf("%s\n-sbatch +client:\n%s", line, strings.Join(regexp.MustCompile(`(?m)^[-+].*`).FindAllString(diff, -1), "\n"))
	}
	return true
}

func TestSbatchGivesTheSameJob(t *testing.T) {
	r := newRoutes(t)
	counts := map[bool]int{}
	for line := range strings.SplitSeq(string(Must(os.ReadFile("testdata/sbatch.txt"))(t)), "\n") {
		if line == "" || strings.HasPrefix(line, "//") {
			continue
		}
		line, bad := strings.CutPrefix(line, "!")
		if taken := r.compare(t, line); taken == bad {
			t.Errorf("%s: sbatch took it: %v", line, taken)
		}
		counts[bad]++
	}
	t.Logf("%d scripts gave the same job, and %d were refused both ways", counts[false], counts[true])
}

// sbatch lists its options, hidden ones included, when it is given an ambiguous start.
func TestSbatchHasNoOptionThatIsUnknown(t *testing.T) {
	out := Slurm(t).Run("bash", "-c", "for start in {a..z}; do sbatch --$start </dev/null 2>&1; done; true")
	options := regexp.MustCompile(`'(--[a-z-]{2,})'`).FindAllStringSubmatch(out, -1)
	if len(options) < 100 {
		t.Fatalf("sbatch named only %d options:\n%s", len(options), out)
	}
	for _, option := range options {
		req := scriptRequest(heldScript(option[1]))
		if err := sbatch.Merge(&req); err != nil && regexp.MustCompile("unknown option|could be any").MatchString(err.Error()) {
			t.Error(err)
		}
	}
}

// The options that size a job interact, so they are also tried in random combinations.
func TestSbatchGivesTheSameJobAtRandom(t *testing.T) {
	r := newRoutes(t)
	choices := [][]string{
		{"-N1", "-N2", "-N4", "-N2-4", "-w c[0001-0002]"},
		{"-n1", "-n4", "-n8"},
		{"--ntasks-per-node=2", "--ntasks-per-node=4"},
		{"-c2", "-c3"},
		{"--mem=1G", "--mem-per-cpu=200"},
		{"-G4", "--gres=gpu:2", "--gpus-per-node=4", "--gpus-per-task=1", "--gpus-per-task=1 -G8", "--gres=gpu:2 --ntasks-per-gpu=2"},
		{"--hint=nomultithread", "--exclusive", "-O", "--sockets-per-node=2", "--mincpus=4"},
	}
	for _, seed := range seeds(t, 40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		line := "-pcloud"
		for _, options := range choices {
			if rng.IntN(2) == 0 {
				line += " " + options[rng.IntN(len(options))]
			}
		}
		r.compare(t, line)
	}
}
