package cache

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/types"
)

// rowsPerJob is how many rows of states are as large as one job.
const rowsPerJob = 100

// checkJobs finds the jobs that have changed from the list of their states.
func (s *store) checkJobs(ctx context.Context) error {
	began, states := s.clock.now(), &types.V0044JobStateList{}
	if err := s.inner.List(ctx, states, client.SkipCache); err != nil {
		return err
	}
	rows := make(map[types.ObjectKey]int, len(states.Items))
	for i := range states.Items {
		rows[recordOf(states.Items[i].JobId)]++
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range states.Items {
		row := &states.Items[i]
		if key := recordOf(row.JobId); differs(s.job(key), row, rows[key] != s.rows[key]) {
			e := s.entry(types.ObjectKey(strings.Clone(string(key))))
			e.doubt = max(e.doubt, began)
		}
	}
	for key, e := range s.entries {
		if rows[key] == 0 && e.stored < began {
			s.observe(began, key, nil)
		}
	}
	s.rows, s.rowCount = rows, len(states.Items)
	return nil
}

// differs reports whether a row of states calls for reading its job, which is
// nil if not held. recounted says that the job has more or fewer rows than before.
func differs(job *types.V0044Job, row *types.V0044JobState, recounted bool) bool {
	if job == nil {
		// Once only: Slurm shows the states of the jobs that PrivateData hides.
		return recounted
	}
	// The waiting tasks of an array share one record, and have a row each.
	return !slices.Equal(job.JobState, row.State) || recounted && job.ArrayTaskString != ""
}

// recordOf returns the job id that "39_2" or "44+1" begins with. In a list of
// states that is the record's own id; elsewhere it is the array's or the leader's.
func recordOf(id string) types.ObjectKey { return types.ObjectKey(job.Leading(id)) }

// isRecord tells the keys that lists have. A task that waits in its array's
// record can be read as "37_2", but is no object of its own.
func isRecord(key types.ObjectKey) bool { return key == recordOf(string(key)) }

// job returns the job held under key, or nil. The caller holds the lock.
func (s *store) job(key types.ObjectKey) (job *types.V0044Job) {
	if e := s.entries[key]; e != nil {
		job, _ = e.obj.(*types.V0044Job)
	}
	return job
}

// family returns the id of the job's array or heterogeneous job, or 0.
func family(job *types.V0044Job) int64 { return cmp.Or(job.ArrayJobId.Number, job.HetJobId.Number) }

// wroteJob notes a write to a job. Most touch one record, and then leave the
// others to be served from memory.
func (s *store) wroteJob(began tick, job *types.V0044Job, w write) {
	key := job.GetKey()
	// A Create whose read-back fails returns nil, and a job with an id alone.
	w.readBack = w.readBack && len(job.JobState) > 0 && isRecord(key)
	if w.readBack {
		s.keep(began, job)
	} else if key != "" {
		s.reread(recordOf(string(key)))
	}
	s.mu.RLock()
	held := s.job(key)
	s.mu.RUnlock()
	switch {
	case held != nil && family(held) == 0 && (w.readBack || w.verb != "create"):
	case w.verb != "update":
		s.want(check) // what it did to other records shows in their states
	case w.wholeJob || !w.readBack && !isRecord(w.key):
		s.rereadFamily(recordOf(string(w.key)))
		s.want(check)
	}
}

// rereadFamily notes a write that may have changed any field of a job and its siblings.
func (s *store) rereadFamily(key types.ObjectKey) {
	s.reread(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	named := s.job(key)
	if named != nil && family(named) == 0 {
		return
	}
	now := s.clock.now()
	s.unseen, s.progress[repair].wanted = now, now
	for _, e := range s.entries {
		if job, ok := e.obj.(*types.V0044Job); ok && family(job) != 0 && (named == nil || family(job) == family(named)) {
			e.doubt = now
		}
	}
}
