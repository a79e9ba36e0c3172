package fake

import (
	"cmp"
	"maps"
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

// Run says how a job goes once it has started.
type Run struct {
	// Duration is how long it runs. Past its time limit it ends as TIMEOUT.
	Duration time.Duration
	// ExitCode is its script's.
	ExitCode uint8
}

// RunJobs makes jobs start and end by themselves; without it they stay pending
// until a test moves them. plan is called as each job starts, and must not use the
// cluster. A nil plan makes every job succeed at once.
//
// A job starts unless it is held, or waits for its begin time, its dependency, its
// array's throttle, or a partition or node that is down. CPUs never run out. The
// cluster catches up with the clock whenever it is asked, so no goroutine runs.
func (c *Cluster) RunJobs(plan func(*types.V0044Job) Run) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if plan == nil {
		plan = func(*types.V0044Job) Run { return Run{} }
	}
	r := &c.jobs.runner
	if r.plan == nil {
		r.waiting, r.running, r.busy, r.clock = map[int64]*jobRow{}, map[int64]int64{}, map[int64]int64{}, time.Now()
	}
	r.plan = plan
	for _, j := range c.jobs.all() {
		r.notice(j)
	}
	c.runJobs()
}

// jobRunner is the state of RunJobs. It does nothing while plan is nil.
type jobRunner struct {
	plan func(*types.V0044Job) Run
	// clock is how far it has caught up.
	clock time.Time
	// fresh holds the pending jobs that have changed, and waiting those that could not start.
	fresh   []*jobRow
	waiting map[int64]*jobRow
	// retry means that a job has started or ended since the waiting ones were tried.
	retry bool
	// ends is ordered by time.
	ends []plannedEnd
	// running holds the array of each running task, and busy counts them by array.
	running, busy map[int64]int64
}

type plannedEnd struct {
	at       time.Time
	job      *jobRow
	restarts int64
	exitCode uint8
	timeout  bool
}

// scheduled lets jobs run before and after a handler.
func scheduled(h handler) handler {
	return func(c *Cluster, r *request) response {
		c.runJobs()
		defer c.runJobs()
		return h(c, r)
	}
}

func (r *jobRunner) notice(j *jobRow) {
	if r.plan == nil {
		return
	}
	delete(r.waiting, j.JobId)
	r.busy[r.running[j.JobId]]--
	delete(r.running, j.JobId)
	switch {
	case j.isPending() && !j.Hold:
		r.fresh = append(r.fresh, j)
	case j.isActive() && !j.isPending():
		r.running[j.JobId] = j.ArrayJobId.Number
		r.busy[j.ArrayJobId.Number]++
	}
	r.retry = r.retry || !j.isPending()
}

func (r *jobRunner) started(j *jobRow, at time.Time) {
	if r.plan == nil || !j.BatchFlag { // an allocation lasts until it is given back
		return
	}
	run := r.plan(j.DeepCopy())
	end := plannedEnd{at.Add(max(run.Duration, 0)), j, j.RestartCnt, run.ExitCode, false}
	if limit, _ := j.TimeLimit.Minutes(); limit > 0 && run.Duration > limit {
		end.at, end.timeout = at.Add(limit), true
	}
	i, _ := slices.BinarySearchFunc(r.ends, end.at, func(e plannedEnd, t time.Time) int { return cmp.Or(e.at.Compare(t), -1) })
	r.ends = slices.Insert(r.ends, i, end)
}

// runJobs replays what has happened since it was last called.
func (c *Cluster) runJobs() {
	r := &c.jobs.runner
	if r.plan == nil {
		return
	}
	now := time.Now()
	// Once a second, for nodes that have come back.
	tick := now.Unix() != r.clock.Unix()
	for {
		c.startWaitingJobs()
		next := r.nextBegin(now)
		switch {
		case len(r.ends) > 0 && !r.ends[0].at.After(next):
			c.endPlanned(r.ends[0])
		case next.Before(now):
			r.clock, r.retry = next, true
		case tick:
			r.clock, r.retry, tick = now, true, false
		default:
			r.clock = now
			return
		}
	}
}

// nextBegin returns the first begin time of a waiting job that lies after the clock, or now if that is sooner.
func (r *jobRunner) nextBegin(now time.Time) time.Time {
	if now.Unix() == r.clock.Unix() {
		return now
	}
	for _, j := range r.waiting {
		if at := time.Unix(j.EligibleTime.Number, 0); at.After(r.clock) && at.Before(now) {
			now = at
		}
	}
	return now
}

func (c *Cluster) endPlanned(e plannedEnd) {
	r, j := &c.jobs.runner, e.job
	r.ends, r.clock = r.ends[1:], e.at
	switch {
	case c.jobs.rows[j.JobId] != j || !j.HasState("RUNNING") || j.RestartCnt != e.restarts: // something came first
	case e.timeout:
		c.jobs.end(j, api.V0044JobInfoJobStateTIMEOUT, j.exitOnKill(), e.at)
	default:
		c.jobs.end(j, stateAfter(e.exitCode), exitedWith(e.exitCode), e.at)
	}
}

func (c *Cluster) startWaitingJobs() {
	r := &c.jobs.runner
	for r.retry || len(r.fresh) > 0 {
		queue := r.fresh
		if r.retry {
			queue = append(slices.SortedFunc(maps.Values(r.waiting), func(a, b *jobRow) int { return cmp.Compare(a.JobId, b.JobId) }), queue...)
		}
		r.fresh, r.retry = nil, false
		for _, j := range queue {
			switch throttle := j.ArrayMaxTasks.Number; {
			case c.jobs.rows[j.JobId] != j || !j.isPending() || j.Hold:
			case throttle > 0 && r.busy[j.ArrayJobId.Number] >= throttle || !c.mayStart(j, r.clock):
				r.waiting[j.JobId] = j
			case j.pending != nil:
				c.startJob(c.jobs.split(j, j.pending[0]), nil, r.clock)
			default:
				c.startJob(j, nil, r.clock)
			}
		}
	}
}

func (c *Cluster) mayStart(j *jobRow, at time.Time) bool {
	return !j.Hold && j.EligibleTime.Number <= at.Unix() && c.upPartition(j) != "" && c.dependencyMet(j) &&
		!c.overTimeLimit(j) && int64(len(c.nodesFor(j))) >= j.NodeCount.Number
}

// overTimeLimit reports whether a job asks for more time than its partition allows. Slurm lets it wait.
func (c *Cluster) overTimeLimit(j *jobRow) bool {
	p := c.jobPartition(c.upPartition(j))
	return p != nil && p.Maximums.Time.Set && j.TimeLimit.Number > p.Maximums.Time.Number
}
