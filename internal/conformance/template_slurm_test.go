//go:build slurm

package conformance

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/jobtemplate"
	"github.com/slurmclient/slurm-client/types"
)

// startNode runs one more slurmd until the test ends, on the lab's port plus offset.
func startNode(t *testing.T, offset int) (name string) {
	e, name := Slurm(t), Name("extra")
	port := Must(strconv.Atoi(os.Getenv("SLURM_LAB_PORT")))(t) + offset
	dir := e.Run("mktemp", "-d")
	pid := e.Run("sh", "-c", `cp "$(dirname "$SLURM_CONF")"/slurm.key "$(dirname "$SLURM_CONF")"/cgroup.conf "$1"
		sed -E "s,^(SlurmdSpoolDir|SlurmdPidFile)=.*,\1=$1/\1," "$SLURM_CONF" >"$1/slurm.conf"
		SLURM_CONF=$1/slurm.conf slurmd -D -Z -N "$2" --conf "CPUs=8 RealMemory=1000 NodeAddr=127.0.0.1 Port=$3" </dev/null >"$1/log" 2>&1 &
		echo $!`, "sh", dir, name, strconv.Itoa(port))
	t.Cleanup(func() { e.Run("sh", "-c", `kill "$1"; rm -rf "$2"; scontrol delete node="$3"`, "sh", pid, dir, name) })
	Eventually(t, "the node to register", func() bool { return Err(client.Nodes(e.Client).Get(t.Context(), types.ObjectKey(name))) == nil })
	return name
}

// threeNodes returns a new partition. Slurm does not start a heterogeneous job
// unless each component can have a node of its own. n0 is left out, as it would
// stay PLANNED into the next test.
func threeNodes(t *testing.T) (partition string) {
	e, name := Slurm(t), Name("three")
	e.Run("scontrol", "create", "partition="+name, "nodes="+startNode(t, 5)+","+startNode(t, 6)+","+startNode(t, 7))
	t.Cleanup(func() {
		Eventually(t, "the jobs to end", func() bool { return e.Run("squeue", "-h", "-p", name) == "" })
		e.Run("scontrol", "delete", "partition="+name)
	})
	return name
}

func TestTemplatesRun(t *testing.T) {
	queue := threeNodes(t)
	const (
		value  = "it's \"$(exit 3)\" `x` *"
		report = `echo "> $TEMPLATE_TASK $TEMPLATE_REPLICA try $TEMPLATE_ATTEMPT cpus $SLURM_CPUS_PER_TASK"; test "$V" = "$W" || exit 9`
	)
	for name, c := range map[string]struct {
		spec   string
		status int
		want   []string
	}{
		"one job that keeps failing": {
			"retries: 1, tasks: [{name: a, resources: {cpu: 1500m, memory: 50Mi}, script: 'REPORT; exit 5'}]", 5,
			[]string{"a 0 try 0 cpus 2", "a 0 try 1 cpus 2"},
		},
		"replicas together, on one switch": {
			"networkTopology: {mode: hard}, tasks: [{name: a, replicas: 3, resources: {cpu: 2, memory: 50Mi}, script: 'REPORT'}]", 0,
			[]string{"a 0 try 0 cpus 2", "a 1 try 0 cpus 2", "a 2 try 0 cpus 2"},
		},
		"replicas on three nodes": {
			"tasks: [{name: a, replicas: 3, resources: {cpu: 8, memory: 50Mi}, script: 'REPORT'}]", 0,
			[]string{"a 0 try 0 cpus 8", "a 1 try 0 cpus 8", "a 2 try 0 cpus 8"},
		},
		"a failed replica restarts all": {
			"retries: 1, tasks: [{name: a, replicas: 2, resources: {cpu: 1}, script: 'case $TEMPLATE_ATTEMPT$TEMPLATE_REPLICA in 00) exec sleep 600;; 01) exit 1;; esac; REPORT'}]", 0,
			[]string{"a 0 try 1 cpus 1", "a 1 try 1 cpus 1"},
		},
		"an array": {
			"retries: 3, tasks: [{name: a, replicas: 2, minAvailable: 1, resources: {cpu: 1}, script: 'REPORT; test $TEMPLATE_REPLICA = $TEMPLATE_ATTEMPT'}]", 0,
			[]string{"a 0 try 0 cpus 1", "a 1 try 0 cpus 1", "a 1 try 1 cpus 1"},
		},
		// Only one, as each waits for the backfill scheduler. It mixes memory per node, per CPU and none.
		"a heterogeneous job": {
			"tasks: [{name: a, resources: {cpu: 4, memory: 500Mi}, script: 'REPORT'}, " +
				"{name: b, replicas: 2, resources: {cpu: 3, memory: 60Mi}, script: 'REPORT'}, {name: c, script: 'REPORT'}]", 0,
			[]string{"a 0 try 0 cpus 4", "b 0 try 0 cpus 3", "b 1 try 0 cpus 3", "c 0 try 0 cpus"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := Slurm(t)
			dir := e.Run("mktemp", "-d")
			t.Cleanup(func() { e.Run("rm", "-r", dir) })
			template := newTemplate(t, Name("run"), "{queue: "+queue+", runningEstimate: 5m, parameters: [{name: V}], "+strings.ReplaceAll(c.spec, "REPORT", report)+"}")
			job := createWhole(t, e.Client, Must(template.Instantiate(jobtemplate.Instance{
				WorkingDir: dir, Parameters: map[string]string{"V": value}, Environment: []string{"W=" + value},
			}))(t))
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			ended, err := client.Jobs(e.Client).Wait(ctx, job.GetKey())
			out := e.Run("sh", "-c", "cat "+dir+"/*; true")
			t.Log(out)
			OK(t, err)
			var got []string
			for line := range strings.SplitSeq(out, "\n") {
				if text, ok := strings.CutPrefix(line, "> "); ok {
					got = append(got, strings.TrimSpace(text))
				}
			}
			slices.Sort(got)
			status, _ := ended.ExitStatus()
			Equal(t, []any{got, status}, []any{c.want, c.status})
			if leader := ended.HetJobId; leader.Number > 0 { // accounting learns of components only as they start
				Eventually(t, "the components' records", func() bool {
					return len(Must(client.JobRecords(e.Client).List(ctx, client.MatchingFields{"het_job_id": leader.String()}))(t).Items) == 3
				})
			}
		})
	}
}
