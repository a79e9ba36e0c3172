package conformance

import (
	"fmt"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestJobArray(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	id := l.submit(jobDesc{Array: new("1-6%2")})
	l.start(id+"_1", id+"_2")
	first, waiting := l.get(id+"_1"), l.get(id+"_4")
	Equal(t, fmt.Sprint(first.ArrayTaskId, first.GetKey() == id, waiting.GetKey(), waiting.ArrayTaskString), fmt.Sprint("1 false", id, "_43-6%2"))
	Equal(t, l.get(id).ArrayTaskId.Set, false)
	Equal(t, l.states(id+"_7", first.GetKey()+"_1"), []string{"not found", "not found"})
	Equal(t, len(l.selected(client.MatchingFields{"array_job_id": string(id)})), 3)
	if layout, err := client.NodeResourceLayouts(l.Client).Get(ctx, id+"_1"); !l.Lacks(V44, err) {
		Equal(t, Must(layout, err)(t).JobId, first.JobId)
	}

	row := Must(client.JobStates(l.Client).Get(ctx, id+"_1"))(t)
	task, _ := row.Task()
	Equal(t, fmt.Sprint(row.JobKey(), row.GetKey(), task, row.BaseState()), fmt.Sprint(first.GetKey(), first.GetKey(), "_11RUNNING"))
	Equal(t, Must(client.JobStates(l.Client).Get(ctx, row.GetKey()))(t), row)
	Equal(t, sortedJobKeys(Must(client.JobStates(l.Client).List(ctx, client.MatchingFields{"id": string(id)}))(t).Items), jobKeys(id+"_3", id+"_4", id+"_5", id+"_6"))

	comments := func() []string {
		return []string{l.get(id + "_1").Comment, l.get(id + "_2").Comment, l.get(id + "_4").Comment}
	}
	Must(l.jobs.Update(ctx, id+"_1", jobDesc{Comment: new("one")}))(t)
	Must(l.jobs.Update(ctx, id, jobDesc{Comment: new("rest")}))(t)
	Is(t, Err(l.jobs.Update(ctx, id+"_4", jobDesc{Comment: new("four")})), client.ErrConflict)
	Equal(t, comments(), []string{"one", "", "rest"})
	Must(l.jobs.Update(ctx, id+"_2", jobDesc{Comment: new("all")}, client.WholeJob))(t)
	Equal(t, comments(), []string{"all", "all", "all"})
	j, err := l.jobs.Update(ctx, id, jobDesc{StandardError: new("/dev/null")}, client.WholeJob) // too late for two of them
	if l.Release() == "24.11" {                                                                 // which takes it for a running job too
		Equal(t, []string{Must(j, err)(t).StandardError, l.get(id + "_1").StandardError}, []string{"/dev/null", "/dev/null"})
	} else {
		Is(t, err, client.ErrPartial)
		Equal(t, append(fieldsNamedBy(err), j.StandardError), []string{"standard_error", "/dev/null"})
	}
	Is(t, Err(client.Jobs(l.As("bob")).Hold(ctx, id, client.WholeJob)), client.ErrForbidden)
	OK(t, l.jobs.Signal(ctx, id, "URG", client.WholeJob))
	Is(t, l.jobs.Signal(ctx, id, "URG"), client.ErrConflict)

	tasks := []types.ObjectKey{id + "_1", id + "_2", id + "_3", id + "_4"}
	OK(t, l.Client.Delete(ctx, waiting))
	Equal(t, l.states(tasks...), []string{"RUNNING", "RUNNING", "PENDING", "not found"})
	OK(t, l.jobs.Delete(ctx, id))
	OK(t, l.jobs.Delete(ctx, id))
	Equal(t, l.states(tasks...), []string{"RUNNING", "RUNNING", "not found", "not found"})
	Equal(t, Must(client.JobStates(l.Client).Get(ctx, id))(t).GetKey(), id+"_*")
	OK(t, l.jobs.Delete(ctx, id+"_1"))
	Equal(t, l.states(id, id+"_1", id+"_2"), []string{"CANCELLED", "CANCELLED", "RUNNING"})
	OK(t, l.jobs.Delete(ctx, id+"_1", client.WholeJob))
	Equal(t, l.states(id+"_2"), []string{"CANCELLED"})
}

func TestJobArrayLastTask(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	id := l.submit(jobDesc{Array: new("0-1")})
	l.start(id+"_0", id+"_1")
	Equal(t, l.get(id+"_1").GetKey(), id)
	OK(t, l.jobs.Delete(ctx, id)) // as it stands, Slurm would cancel both
	Equal(t, l.states(id+"_0", id+"_1"), []string{"RUNNING", "CANCELLED"})
}

func TestJobArrayWithLongTaskList(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	id := l.submit(jobDesc{Array: new("0-200:2"), Hold: new(true)})
	Equal(t, l.get(id).ArrayTaskString, "0-200:2")
	OK(t, l.jobs.Delete(ctx, id+"_100"))
	Equal(t, l.get(id).ArrayTaskString, "0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34,36,38,40,42...")
	Equal(t, l.states(id+"_198", id+"_199"), []string{"PENDING", "not found"})
	Equal(t, Must(l.jobs.Update(ctx, id, jobDesc{Array: new("3")}))(t).ArrayMaxTasks, api.Uint32(3))

	single := l.submit(jobDesc{Array: new("5"), Hold: new(true)})
	Equal(t, Must(l.jobs.Update(ctx, single+"_5", jobDesc{Comment: new("alone")}))(t).Comment, "alone")
}

func TestJobArrayWait(t *testing.T) {
	l := newJobLab(t)
	id := l.create(l.jobs, l.request(`[ $SLURM_ARRAY_TASK_ID = 2 ] || { sleep 2; exit 4; }`, jobDesc{Array: new("1-2")})).GetKey()
	if !l.Real() {
		l.start(id)
		l.exits(id+"_2", 0)
		time.AfterFunc(100*time.Millisecond, func() { l.exits(id+"_1", 4) })
	}
	Equal(t, Must(l.jobs.Wait(t.Context(), id+"_2"))(t).IsSuccessful(), true)
	j := Must(l.jobs.Wait(t.Context(), id))(t)
	Equal(t, fmt.Sprint(j.ArrayTaskId, j.JobState, exitStatusOf(j.ExitStatus())), "1 [FAILED]4")
}

func TestJobHeterogeneous(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	leader := l.hetJob(3)
	id, unrelated := leader.GetKey(), l.held()
	Equal(t, fmt.Sprint(leader.Name, l.get(id+"+0").Name, l.get(id+"+2").Name), "part0part0part2")
	Equal(t, l.states(id+"+3"), []string{"not found"})
	Equal(t, len(l.selected(client.MatchingFields{"het_job_id": string(id)})), 3)
	row := Must(client.JobStates(l.Client).Get(ctx, id+"+1"))(t)
	offset, _ := row.Component()
	Equal(t, []int64{row.RecordID(), offset}, []int64{leader.JobId + 1, 1})

	comments := func() []string {
		return []string{l.get(id).Comment, l.get(id + "+1").Comment, l.get(id + "+2").Comment}
	}
	Must(l.jobs.Update(ctx, id+"+1", jobDesc{Comment: new("one")}))(t)
	Equal(t, comments(), []string{"", "one", ""})
	Must(l.jobs.Update(ctx, id+"+1", jobDesc{Comment: new("all")}, client.WholeJob))(t)
	Equal(t, comments(), []string{"all", "all", "all"})

	Is(t, l.jobs.Delete(ctx, id), client.ErrConflict)
	Is(t, l.jobs.Delete(ctx, id+"+0"), client.ErrConflict)
	OK(t, l.jobs.Delete(ctx, id+"+1"))
	Equal(t, l.states(id, id+"+1", id+"+2"), []string{"PENDING", "CANCELLED", "PENDING"})
	OK(t, l.jobs.Delete(ctx, id+"+2", client.WholeJob))
	Equal(t, l.states(id, id+"+2", unrelated), []string{"CANCELLED", "CANCELLED", "PENDING"})
}
