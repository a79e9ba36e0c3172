package client

import (
	"cmp"
	"context"
	"errors"
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// killBatch gathers the jobs of one request. It sends only ids: given a filter
// with a value that it cannot read, Slurm cancels every job.
type killBatch struct {
	options DeleteOptions
	targets []string
	// records are named one by one, because their ids may stand for siblings too.
	records []*types.V0044Job
	// chosen holds the records' ids.
	chosen map[int64]bool
	// listed means that a job that has ended or gone in the meantime is no failure.
	listed bool

	failed  []string
	failure error
	reached bool
}

func (j jobs) DeleteMany(ctx context.Context, keys []types.ObjectKey, opts ...DeleteOption) error {
	return j.killAll(ctx, opts, func(ctx context.Context, c *restClient, b *killBatch) error { return b.addKeys(ctx, c, keys) })
}

func (j jobs) DeleteMatching(ctx context.Context, filter ListOption, opts ...DeleteOption) (keys []types.ObjectKey, err error) {
	err = j.killAll(ctx, opts, func(ctx context.Context, c *restClient, b *killBatch) error {
		var list types.V0044JobList
		o := NewListOptions(filter)
		if err := checkNarrow(o); err != nil {
			return err
		}
		if err := jobKind.List(ctx, c, &list, o); err != nil {
			return err
		}
		b.listed = true
		for i := range list.Items {
			if record := &list.Items[i]; !record.IsFinished() {
				b.add(record)
				keys = append(keys, record.GetKey())
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, ErrPartial) {
		return nil, err
	}
	return keys, err
}

// checkNarrow refuses the filters that an unset variable makes.
func checkNarrow(o ListOptions) error {
	tests := len(o.Predicates)
	for _, selector := range o.Selectors {
		if selector == nil {
			continue
		}
		for _, r := range selector.Requirements() {
			if tests++; r.Value == "" {
				return slurmerr.Invalid(r.Field, "the filter's value is empty; use Matching if that is meant")
			}
		}
	}
	if tests == 0 {
		return slurmerr.New(ErrInvalid, "the filter is empty, and would select every job")
	}
	return nil
}

func (j jobs) killAll(ctx context.Context, opts []DeleteOption, fill func(context.Context, *restClient, *killBatch) error) error {
	return act(ctx, j.c, "delete", &types.V0044Job{}, "", func(ctx context.Context, c *restClient) error {
		b := &killBatch{options: NewDeleteOptions(opts...), chosen: map[int64]bool{}}
		if err := checkSignal(b.options); err != nil {
			return err
		}
		if err := fill(ctx, c, b); err != nil {
			return err
		}
		return b.send(ctx, c)
	})
}

func (b *killBatch) add(j *types.V0044Job) { b.records, b.chosen[j.JobId] = append(b.records, j), true }

// addKeys reads the jobs only of those keys that may stand for more than they name.
func (b *killBatch) addKeys(ctx context.Context, c *restClient, keys []types.ObjectKey) error {
	parsed := make([]job.Key, len(keys))
	for i, key := range keys {
		var err error
		if parsed[i], err = parseJobKey(key); err != nil {
			return err
		}
	}
	if len(keys) == 0 {
		return nil
	}
	rows, err := jobStates(ctx, c)
	if err != nil {
		return err
	}
	hasSiblings := map[int64]bool{}
	for i := range rows {
		hasSiblings[rows[i].RecordID()] = rows[i].GetKey() != rows[i].JobKey()
	}
	for i, k := range parsed {
		// A component is always read: for 43+1 Slurm cancels job 44, whatever that is.
		if k.Form != job.Component && (!hasSiblings[k.ID] || k.Form == job.Task && !b.options.WholeJob) {
			b.targets = append(b.targets, k.String())
			continue
		}
		switch record, err := getJob(ctx, c, keys[i]); {
		case err == nil:
			b.add(record)
		case errors.Is(err, ErrNotFound):
			b.fail(k.String(), err)
		default:
			return err
		}
	}
	return nil
}

func (b *killBatch) fail(name string, err error) {
	b.failed, b.failure = append(b.failed, name), cmp.Or(b.failure, err)
}

func (b *killBatch) send(ctx context.Context, c *restClient) error {
	for _, record := range b.records {
		switch target, err := killTarget(ctx, c, record, b.options, b.chosen); {
		case err == nil:
			b.targets = append(b.targets, target)
		case errors.Is(err, ErrConflict):
			b.fail(string(record.GetKey()), err)
		default:
			return err
		}
	}
	if len(b.targets) > 0 {
		slices.Sort(b.targets)
		statuses, err := kill(ctx, c, slices.Compact(b.targets), b.options)
		if err != nil {
			return err
		}
		b.judge(statuses)
	}
	return b.result()
}

func (b *killBatch) judge(statuses api.V0044KillJobsRespMsg) {
	// Some tasks of a whole array will have ended, or not begun.
	reachedWhole := map[string]bool{}
	for _, s := range statuses {
		if s.Error.Code == 0 && b.options.WholeJob {
			reachedWhole[job.Leading(s.StepId)] = true
		}
	}
	for _, s := range statuses {
		gone := s.Error.Code == jobMissing || s.Error.Code == jobDone
		idle := s.Error.Code == jobPending || s.Error.Code == jobDone
		switch err := killError(s, b.options); {
		case err == nil:
			b.reached = true
		case gone && b.listed, idle && reachedWhole[job.Leading(s.StepId)]:
		default:
			b.fail(s.StepId, err)
		}
	}
}

func (b *killBatch) result() error {
	if b.failure == nil {
		return nil
	}
	e := slurmerr.From(b.failure)
	if b.reached {
		e = slurmerr.Recast(e, ErrPartial, "it failed for %d of the jobs, first for %s", len(b.failed), b.failed[0])
	}
	e.Fields = b.failed
	return e
}
