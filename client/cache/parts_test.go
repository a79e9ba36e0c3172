package cache_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// sameAsServer checks a Get through the cache, whether or not that finds the job.
func (r *rig) sameAsServer(key types.ObjectKey, opts ...client.GetOption) {
	r.t.Helper()
	got, err := client.Jobs(r.cached).Get(r.ctx, key, opts...)
	want, wantErr := client.Jobs(r.Client).Get(r.ctx, key)
	Equal(r.t, Reason(err), Reason(wantErr))
	Equal(r.t, got, want)
}

func TestPartsAreReadFromMemory(t *testing.T) {
	started(t, func(r *rig) {
		Must(client.Jobs(r.Client).Create(r.ctx, arrayOf("0-5%3")))(r.t)
		Must(client.Jobs(r.Client).Create(r.ctx, api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{jobDesc(), jobDesc()}}))(r.t)
		OK(r.t, r.Fake.StartJob("1_2"))
		r.agree()
		r.take()
		for _, key := range []types.ObjectKey{"1_0", "1_2", "1_5", "2+0", "2+1"} {
			r.sameAsServer(key)
		}
		r.sent()
		for _, key := range []types.ObjectKey{"1_6", "1+1", "2_1", "2+2", "4_2", "3+1", "1_02", "1_", "_"} {
			r.sameAsServer(key)
		}
	})
}

func TestPartNeverGoesBack(t *testing.T) {
	for name, change := range map[string]func(*rig) error{
		"started":   func(r *rig) error { return r.Fake.StartJob("1_2") },
		"cancelled": func(r *rig) error { return client.Jobs(r.Client).Delete(r.ctx, "1_2") },
		"held":      func(r *rig) error { return Err(client.Jobs(r.Client).Hold(r.ctx, "1")) },
	} {
		t.Run(name, func(t *testing.T) {
			started(t, func(r *rig) {
				Must(client.Jobs(r.Client).Create(r.ctx, arrayOf("1-5")))(r.t)
				r.agree()
				OK(r.t, change(r))
				r.sameAsServer("1_2", client.RefreshCache)
				r.sameAsServer("1_2")
			})
		})
	}
}

func TestWaitingOnTasksSharesOnePoll(t *testing.T) {
	started(t, func(r *rig) {
		const tasks = 300
		task := func(i int) types.ObjectKey { return types.ObjectKey(fmt.Sprint("1_", i)) }
		Must(client.Jobs(r.cached).Create(r.ctx, arrayOf(fmt.Sprint("0-", tasks-1))))(r.t)
		r.take()
		var waiters sync.WaitGroup
		for i := range tasks {
			waiters.Go(func() { Equal(r.t, Must(client.Jobs(r.cached).Wait(r.ctx, task(i)))(r.t).ArrayTaskId.Number, int64(i)) })
		}
		pass(3 * time.Second)
		for i := range tasks {
			OK(r.t, r.Fake.FinishJob(task(i), 0))
		}
		waiters.Wait()
		if requests := r.take(); len(requests) > 12 {
			r.t.Errorf("%d requests, beginning with %q", len(requests), requests[:12])
		}
	})
}

func TestLargeArrayIsPolledByItsRecord(t *testing.T) {
	started(t, func(r *rig) {
		Must(client.Jobs(r.Client).Create(r.ctx, arrayOf("1-1000")))(r.t)
		r.agree()
		pass(time.Second)
		r.sent("GET jobs", "GET jobs/state", "GET job/1")
		OK(r.t, r.Fake.StartJob("1_7"))
		pass(time.Second)
		r.sent("GET jobs if changed")
		r.agree()

		OK(r.t, client.Jobs(r.Client).Delete(r.ctx, "1", client.WholeJob))
		OK(r.t, r.Fake.PurgeJob("1"))
		pass(6 * time.Minute)
		r.take()
		pass(time.Second)
		r.sent("GET jobs/state")
	})
}
