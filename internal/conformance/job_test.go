package conformance

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/fields"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestJobLife(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	name := Name(`a "job", é`)
	j := l.create(l.jobs, l.request("exit 3", jobDesc{
		Name: &name, Hold: new(true), TimeLimit: api.Minutes(5 * time.Minute), CpusPerTask: new(int64(2)), JobId: new(int64(7654321)),
	}))
	key := j.GetKey()
	Equal(t, fmt.Sprint(j.Kind, j.Name, j.UserName, j.Partition, j.Qos, j.TimeLimit, j.Cpus, j.StateReason, j.TresReqStr, j.JobId == 7654321),
		fmt.Sprint("Job", name, "root", "main", "normal", api.Uint32(5), api.Uint32(2), "JobHeldUser", "cpu=2,mem=200M,node=1,billing=2", false))
	_, started := j.Started()
	if j.IsFinished() || started || exitStatusOf(j.ExitStatus()) != "none" {
		t.Fatalf("a held job reads %s", asJSON(j))
	}
	if l.Real() {
		Equal(t, l.Run("squeue", "-h", "-j", string(key), "-o", "%j|%l|%r"), name+"|5:00|JobHeldUser")
	}
	Equal(t, l.selected(client.MatchingFields{"name": name, "state": "pending", "user": "root", "account": "ROOT"}), jobKeys(key))

	Equal(t, Must(l.jobs.Release(ctx, key))(t).Hold, false)
	l.exits(key, 3)
	j = Must(l.jobs.Wait(ctx, key))(t)
	_, started = j.Started()
	_, ended := j.Ended()
	Equal(t, fmt.Sprint(j.JobState, exitStatusOf(j.ExitStatus()), started, ended, j.IsSuccessful()), "[FAILED]3true true false")
	Equal(t, l.selected(client.MatchingFields{"id": string(key), "node": "n0"}), jobKeys(key))

	OK(t, l.jobs.Delete(ctx, key))
	Is(t, Err(l.jobs.Hold(ctx, key)), client.ErrConflict)
	Is(t, l.jobs.Signal(ctx, key, "USR1"), client.ErrConflict)
	Equal(t, l.states(key), []string{"FAILED"})
}

func TestJobMissing(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	plain := l.held()
	l.held() // what Slurm takes plain+1 for
	for _, key := range []types.ObjectKey{"9999999", "99999999", "9999999_1", "9999999+1", plain + "_0", plain + "+0", plain + "+1"} {
		Is(t, Err(l.jobs.Get(ctx, key)), client.ErrNotFound)
		Is(t, Err(l.jobs.Hold(ctx, key)), client.ErrNotFound)
		Is(t, l.jobs.Delete(ctx, key), client.ErrNotFound)
		Is(t, Err(l.jobs.Wait(ctx, key)), client.ErrNotFound)
		Is(t, Err(client.JobStates(l.Client).Get(ctx, key)), client.ErrNotFound)
		Is(t, Err(client.JobRecords(l.Client).Get(ctx, key)), client.ErrNotFound)
		if layouts := client.NodeResourceLayouts(l.Client); l.Has(V44) || key == "9999999" {
			l.Is(V44, Err(layouts.Get(ctx, key)), client.ErrNotFound)
		}
	}
	for _, key := range []types.ObjectKey{"", "0", "ALL", "0" + plain, plain + ".0", plain + ",1", plain + "_[1-3]", plain + "_*", "..", "4294967297"} {
		Is(t, Err(l.jobs.Get(ctx, key)), client.ErrInvalid)
		Is(t, l.jobs.Delete(ctx, key), client.ErrInvalid)
	}
	Equal(t, l.selected(client.MatchingFields{"id": "9999999"}), nil)
	Equal(t, l.states(plain), []string{"PENDING"})
	Is(t, Err(client.Jobs(l.BadToken()).List(ctx)), client.ErrUnauthorized)
	Is(t, Err(client.Jobs(l.BadToken()).Wait(ctx, plain)), client.ErrUnauthorized)
}

func TestJobRefusedBySlurm(t *testing.T) {
	l := newJobLab(t)
	for want, d := range map[int64]jobDesc{
		2000: {Partition: new("nosuch")},
		2014: {MemoryPerNode: api.Uint64(99999)},
		2018: {RequiredNodes: []string{"nosuch"}},
		2029: {Constraints: new("nosuch")},
		2038: {Dependency: new("afterok:9999999")},
		2048: {Licenses: new("matlab:11")},
		2053: {Reservation: new("nosuch")},
		2081: {Array: new("5-1")},
		2124: {TimeLimit: api.Uint32(2), TimeMinimum: api.Uint32(5)},
		2166: {UserId: new("nosuch"), GroupId: new("1000")},
	} {
		_, err := l.jobs.Create(t.Context(), l.request("true", d))
		Is(t, err, client.ErrInvalid)
		e, _ := errors.AsType[*client.Error](err)
		Equal(t, e.Errors[0].ErrorNumber, want)
	}
}

func TestJobSubmitWithLostReply(t *testing.T) {
	l, name := newJobLab(t), Name("lost")
	lossy := l.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		OK(t, Must(cluster.RoundTrip(r))(t).Body.Close())
		return nil, io.ErrUnexpectedEOF
	})
	Is(t, Err(client.Jobs(lossy).Create(t.Context(), l.request("true", jobDesc{Name: &name, Hold: new(true)}))), client.ErrOutcomeUnknown)
	made := l.selected(client.MatchingFields{"name": name})
	Equal(t, len(made), 1)
	l.cancelLater(made[0])
}

func TestJobUpdate(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	key := l.submit(jobDesc{Partition: new("cloud"), Name: new("before"), Comment: new("kept"), ExcludedNodes: []string{"c0001"}})
	j := Must(l.jobs.Update(ctx, key, jobDesc{
		Name: new(""), TimeLimit: api.Uint32(9), MemoryPerNode: api.Uint64(64), ExcludedNodes: []string{}, Priority: api.Uint32(4000000000),
	}))(t)
	Equal(t, fmt.Sprint(j.Name, j.Comment, j.Partition, j.ExcludedNodes, j.TimeLimit, j.MemoryPerNode, j.MemoryPerCpu, j.Priority), "keptcloud9 64 unset 4000000000")
	listed := Must(l.jobs.List(ctx, client.Matching(func(j *types.V0044Job) bool { return j.GetKey() == key })))(t)
	Equal(t, listed.Items[0].Priority, api.Uint32(4000000000))
	if l.Real() {
		Equal(t, l.Run("squeue", "-h", "-j", string(key), "-o", "%k|%l|%m|%Q"), "kept|9:00|64M|4000000000")
	}

	// Slurm says 200, and ignores a QoS that does not exist.
	j, err := l.jobs.Update(ctx, key, jobDesc{Qos: new("nosuch"), Extra: new("x")})
	Is(t, err, client.ErrPartial)
	Equal(t, append(fieldsNamedBy(err), j.Extra, j.Qos), []string{"qos", "x", "normal"})
	Is(t, Err(l.jobs.Update(ctx, key, jobDesc{Partition: new("nosuch"), Extra: new("y")})), client.ErrInvalid)
	Is(t, Err(l.jobs.Update(ctx, key, jobDesc{JobId: new(j.JobId + 1)})), client.ErrInvalid)
	Equal(t, Must(l.jobs.Update(ctx, key, jobDesc{JobId: &j.JobId}))(t).Extra, "x")
	Equal(t, Must(l.jobs.Hold(ctx, key))(t).StateReason, "JobHeldAdmin")
	Is(t, Err(l.jobs.Update(ctx, key, jobDesc{Priority: api.Uint32(5)})), client.ErrConflict)
}

func TestJobNice(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	key, nice := l.submit(jobDesc{Partition: new("cloud")}), jobDesc{Nice: new(int64(5))}
	Must(l.jobs.Update(ctx, key, nice))(t)
	Equal(t, Must(l.jobs.Release(ctx, key))(t).Nice, 5) // it was not held, and Slurm would reset this

	// A priority takes the place of nice, until a hold.
	Equal(t, Must(l.jobs.Update(ctx, key, jobDesc{Priority: api.Uint32(9)}))(t).Nice, 0)
	Is(t, Err(l.jobs.Update(ctx, key, nice)), client.ErrPartial)
	Must(l.jobs.Hold(ctx, key))(t)
	Must(l.jobs.Update(ctx, key, nice))(t)
	Equal(t, Must(l.jobs.Release(ctx, key))(t).Nice, 5)

	Is(t, Err(l.jobs.Update(ctx, l.submit(jobDesc{Partition: new("cloud"), Priority: api.Uint32(9)}), nice)), client.ErrPartial)
}

func TestJobOfAUser(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	alice, bob := client.Jobs(l.As("alice")), client.Jobs(l.As("bob"))
	key := l.create(alice, l.request("sleep 600", jobDesc{TimeLimit: api.Uint32(5)})).GetKey()
	l.start(key)

	Is(t, bob.Delete(ctx, key), client.ErrForbidden)
	Is(t, bob.DeleteMany(ctx, jobKeys(key)), client.ErrForbidden)
	Is(t, Err(bob.Hold(ctx, key)), client.ErrForbidden)
	l.Is(V44, Err(client.NodeResourceLayouts(l.As("bob")).Get(ctx, key)), client.ErrForbidden)
	l.Is(V44, Err(bob.Create(ctx, l.request("true", jobDesc{UserId: new("alice"), GroupId: new("alice")}))), client.ErrForbidden)

	j, err := alice.Update(ctx, key, jobDesc{Comment: new("more time"), TimeLimit: api.Uint32(9)})
	Is(t, err, client.ErrPartial)
	Equal(t, append(fieldsNamedBy(err), j.Comment, j.TimeLimit.String()), []string{"time_limit", "more time", "5"})
	Is(t, Err(alice.Update(ctx, key, jobDesc{TimeLimit: api.Uint32(9)})), client.ErrForbidden)
	Is(t, Err(l.jobs.Update(ctx, key, jobDesc{StandardError: new("/tmp/late")})), client.ErrConflict)
	Is(t, Err(l.jobs.Update(ctx, key, jobDesc{MemoryPerNode: api.Uint64(200)})), client.ErrConflict)
	Equal(t, l.states(key), []string{"RUNNING"})

	j = l.create(l.jobs, l.request("true", jobDesc{UserId: new("alice"), GroupId: new("1000"), Hold: new(true)}))
	Equal(t, j.UserName+":"+j.GroupName, "alice:alice")
	Must(l.jobs.Hold(ctx, j.GetKey()))(t)
	Is(t, Err(alice.Release(ctx, j.GetKey())), client.ErrForbidden)
	OK(t, alice.Delete(ctx, j.GetKey()))
	j = l.get(j.GetKey())
	_, started := j.Started()
	Equal(t, fmt.Sprint(j.JobState, exitStatusOf(j.ExitStatus()), started, j.Elapsed()), "[CANCELLED]nonefalse 0s")
}

func TestJobSignalAndCancel(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	key, pending := l.submit(jobDesc{CpusPerTask: new(int64(2))}), l.held()
	l.start(key)
	for _, signal := range []client.Signal{"", "0", "SIGUSR", "WINCH", "65"} { // Slurm would cancel the job
		Is(t, l.jobs.Signal(ctx, key, signal), client.ErrInvalid)
	}
	OK(t, l.jobs.Signal(ctx, key, "sigurg"))
	Is(t, l.jobs.Signal(ctx, pending, "USR1"), client.ErrConflict)
	Equal(t, l.states(key, pending), []string{"RUNNING", "PENDING"})

	if layout, err := client.NodeResourceLayouts(l.Client).Get(ctx, key); !l.Lacks(V44, err) {
		OK(t, err)
		Equal(t, fmt.Sprint(layout.GetKey(), len(layout.Nodes), layout.Nodes[0].Node, layout.Nodes[0].MemAlloc), fmt.Sprint(key, 1, "n0", 200))
	}
	l.Is(V44, Err(client.NodeResourceLayouts(l.Client).Get(ctx, pending)), client.ErrConflict)

	OK(t, l.jobs.Delete(ctx, key))
	OK(t, l.jobs.Delete(ctx, key))
	j := Must(l.jobs.Wait(ctx, key))(t)
	Equal(t, fmt.Sprint(j.JobState, j.IsSuccessful()), "[CANCELLED] false")
}

func TestJobListIfChanged(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	key := l.held()
	var list *types.V0044JobList
	Eventually(t, "a quiet second", func() bool {
		list = Must(l.jobs.List(ctx))(t)
		_, err := l.jobs.List(ctx, client.IfChangedSince(list.LastUpdate))
		return errors.Is(err, client.ErrNotModified)
	})
	Must(l.jobs.Update(ctx, key, jobDesc{Comment: new("changed")}))(t)
	list = Must(l.jobs.List(ctx, client.IfChangedSince(list.LastUpdate), client.MatchingFields{"id": string(key)}))(t)
	Equal(t, list.Items[0].Comment, "changed")
}

func TestJobUpdateRefusesWhatSlurmWouldIgnore(t *testing.T) {
	l, one := newJobLab(t), new(int64(1))
	key := l.held()
	for name, d := range map[string]jobDesc{
		"flags":          {Flags: []api.V0044JobDescMsgFlags{"KILL_INVALID_DEPENDENCY"}},
		"tasks_per_core": {TasksPerCore: one}, "tasks_per_board": {TasksPerBoard: one},
		"minimum_boards_per_node": {MinimumBoardsPerNode: one}, "minimum_sockets_per_board": {MinimumSocketsPerBoard: one},
	} {
		err := Err(l.jobs.Update(t.Context(), key, d))
		Is(t, err, client.ErrInvalid)
		Equal(t, fieldsNamedBy(err), []string{name})
	}
	Must(l.jobs.Update(t.Context(), key, jobDesc{Flags: []api.V0044JobDescMsgFlags{"JOB_ACCRUE_TIME_RESET"}}))(t)
}

func TestJobDeleteMany(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	name := Name("many")
	named := jobDesc{Hold: new(true), Name: &name}
	a, b, c, d, other := l.submit(named), l.submit(named), l.submit(named), l.submit(named), l.held()
	array, het := l.submit(jobDesc{Hold: new(true), Array: new("1-3")}), l.hetJob(2).GetKey()

	Is(t, l.jobs.DeleteMany(ctx, jobKeys(a, "ALL")), client.ErrInvalid)
	Is(t, l.jobs.DeleteMany(ctx, jobKeys(a), client.Signal("BOGUS")), client.ErrInvalid)
	Is(t, l.jobs.DeleteMany(ctx, jobKeys("9999998", "9999999")), client.ErrNotFound)
	for _, filter := range []client.ListOption{
		nil, client.SkipCache, client.MatchingFields{}, client.MatchingFields{"name": ""}, client.MatchingFields{"state": "BOGUS"},
		client.MatchingFields{"nosuch": "x"}, client.MatchingSelector(fields.Everything()),
		client.MatchingSelector(fields.OneTermNotEqualSelector("user", "")),
	} {
		Is(t, Err(l.jobs.DeleteMatching(ctx, filter)), client.ErrInvalid)
	}
	OK(t, l.jobs.DeleteMany(ctx, nil))
	for _, part := range jobKeys(a+"+0", a+"+1", a+"_0", array+"+1", het+"+2", het+"_1") {
		Is(t, l.jobs.DeleteMany(ctx, jobKeys(part)), client.ErrNotFound)
		Is(t, l.jobs.DeleteMany(ctx, jobKeys(part), client.WholeJob), client.ErrNotFound)
	}
	Equal(t, l.states(a, b, het), []string{"PENDING", "PENDING", "PENDING"})

	err := l.jobs.DeleteMany(ctx, jobKeys(a, b, b, array+"_2", het, "9999999"))
	Is(t, err, client.ErrPartial)
	Equal(t, fieldsNamedBy(err), []string{string(het), "9999999"})
	Equal(t, l.states(a, b, c, array+"_1", array+"_2", het, het+"+1"),
		[]string{"CANCELLED", "CANCELLED", "PENDING", "PENDING", "not found", "PENDING", "PENDING"})
	OK(t, l.jobs.DeleteMany(ctx, jobKeys(a, het, het+"+1", array)))
	Equal(t, l.states(het, het+"+1", array+"_3"), []string{"CANCELLED", "CANCELLED", "CANCELLED"})

	Equal(t, jobKeys(Must(l.jobs.DeleteMatching(ctx, client.MatchingFields{"name": name}))(t)...), jobKeys(c, d))
	Equal(t, Must(l.jobs.DeleteMatching(ctx, client.MatchingFields{"name": name}))(t), nil)
	Equal(t, l.states(c, d, other), []string{"CANCELLED", "CANCELLED", "PENDING"})
}

func TestJobDeleteManySignalsAnArrayThatHasPartlyStarted(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	array, waiting := l.submit(jobDesc{Array: new("1-3%1")}), l.submit(jobDesc{Hold: new(true), Array: new("1-2")})
	l.start(array + "_1")
	const harmless = client.Signal("URG") // Slurm refuses a CONT while the last is on its way
	OK(t, l.jobs.DeleteMany(ctx, jobKeys(array), client.WholeJob, harmless))
	err := l.jobs.DeleteMany(ctx, jobKeys(array, waiting), client.WholeJob, harmless)
	Is(t, err, client.ErrPartial)
	Equal(t, fieldsNamedBy(err), []string{string(waiting)})
}

// v0.0.42 shows the paths expanded, which must not read as a partial update.
func TestJobOutputPatterns(t *testing.T) {
	l := newJobLab(t)
	key := l.held()
	j := Must(l.jobs.Update(t.Context(), key, jobDesc{StandardOutput: new("out.%j"), StandardError: new("err")}))(t)
	want := []string{"out.%j", "err"}
	if !l.Has(V43) {
		want = []string{"/tmp/out." + string(key), "/tmp/err"}
	}
	Equal(t, []string{j.StandardOutput, j.StandardError}, want)
	if j, err := l.jobs.Update(t.Context(), key, jobDesc{StandardError: new("")}); !l.Lacks(V44, err) {
		Equal(t, Must(j, err)(t).StandardError, "")
	}
}
