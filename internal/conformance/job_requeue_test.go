package conformance

import (
	"fmt"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func (l *jobLab) restarts(keys ...types.ObjectKey) (counts []int64) {
	for _, key := range keys {
		counts = append(counts, l.get(key).RestartCnt)
	}
	return counts
}

func TestJobRequeue(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	Is(t, Err(l.jobs.Requeue(ctx, "9999999")), client.ErrNotFound)
	err := Err(l.jobs.Requeue(ctx, l.held()))
	l.Needs(t, V45, err)
	Is(t, err, client.ErrConflict)

	key, once := l.submit(jobDesc{}), l.submit(jobDesc{Requeue: new(false)})
	l.start(key, once)
	allocation := Must(l.jobs.Allocate(ctx, l.complete(jobDesc{})))(t).GetKey()
	l.cancelLater(allocation)
	Is(t, Err(l.jobs.Requeue(ctx, once)), client.ErrConflict)
	Is(t, Err(l.jobs.Requeue(ctx, allocation)), client.ErrConflict)
	Is(t, Err(client.Jobs(l.As("bob")).Requeue(ctx, key)), client.ErrForbidden)
	Is(t, Err(l.jobs.Update(ctx, key, jobDesc{Comment: new("lost")}, client.Requeue)), client.ErrInvalid)
	Equal(t, l.states(key, once, allocation), []string{"RUNNING", "RUNNING", "RUNNING"})

	j := Must(l.jobs.Requeue(ctx, key))(t)
	Equal(t, fmt.Sprint(j.GetKey(), j.BaseState(), j.Hold), fmt.Sprint(key, "PENDING", false))
	Eventually(t, "the first run's end", func() bool { return !l.get(key).HasState("COMPLETING") })
	Equal(t, l.restarts(key), []int64{1})

	OK(t, l.jobs.Delete(ctx, once))
	OK(t, l.jobs.Delete(ctx, key))
	j = Must(l.jobs.Update(ctx, key, jobDesc{Hold: new(true)}, client.Requeue))(t)
	Equal(t, fmt.Sprint(j.BaseState(), j.Hold, j.StateReason), "PENDINGtrueJobHeldUser")
}

func TestJobRequeueSparesSiblings(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	het := l.hetJob(2).GetKey()
	OK(t, l.jobs.Delete(ctx, het, client.WholeJob))
	Is(t, Err(l.jobs.Requeue(ctx, het)), client.ErrConflict)
	Is(t, Err(l.jobs.Requeue(ctx, het+"+1")), client.ErrConflict)
	_, err := l.jobs.Update(ctx, het+"+1", jobDesc{Hold: new(true)}, client.Requeue, client.WholeJob)
	l.Needs(t, V45, err)
	OK(t, err)
	Equal(t, l.states(het, het+"+1"), []string{"PENDING", "PENDING"})

	id := l.submit(jobDesc{Array: new("1-3")})
	tasks := []types.ObjectKey{id + "_1", id + "_2", id + "_3"}
	l.start(tasks...)
	Is(t, Err(client.Jobs(l.As("bob")).Requeue(ctx, tasks[0])), client.ErrForbidden)
	Must(l.jobs.Requeue(ctx, id))(t) // the last task's record; Slurm would take it for all
	Equal(t, l.states(tasks...), []string{"RUNNING", "RUNNING", "PENDING"})
	Is(t, Err(l.jobs.Requeue(ctx, tasks[2])), client.ErrConflict)
	Must(l.jobs.Requeue(ctx, tasks[0]))(t)
	Equal(t, l.states(tasks...), []string{"PENDING", "RUNNING", "PENDING"})
	Must(l.jobs.Requeue(ctx, tasks[0], client.WholeJob))(t)
	Equal(t, l.states(tasks...), []string{"PENDING", "PENDING", "PENDING"})
	Is(t, Err(l.jobs.Requeue(ctx, id, client.WholeJob)), client.ErrConflict)

	waiting := l.submit(jobDesc{Array: new("1-3"), Hold: new(true)})
	Is(t, Err(l.jobs.Requeue(ctx, waiting+"_2")), client.ErrConflict)
}
