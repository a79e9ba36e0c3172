package fake

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
)

// maxArrayTask is the site's MaxArraySize, less one.
const maxArrayTask = 100000

// parseArray reads tasks such as "1-9:2,20%3", and how many may run at once.
func parseArray(spec string) (tasks []int64, throttle int64, ok bool) {
	spec, limit, _ := strings.Cut(spec, "%")
	throttle, _ = strconv.ParseInt(limit, 10, 32)
	var seen []bool
	for part := range strings.FieldsFuncSeq(strings.Trim(spec, "[]"), func(r rune) bool { return r == ',' }) {
		span, step, hasStep := strings.Cut(part, ":")
		from, to, isRange := strings.Cut(span, "-")
		n := [3]int64{}
		for i, text := range []string{from, choose(isRange, to, from), choose(hasStep, step, "1")} {
			u, err := strconv.ParseUint(text, 10, 31)
			if n[i] = int64(u); err != nil {
				return nil, 0, false
			}
		}
		if n[0] > n[1] || n[1] > maxArrayTask || n[2] == 0 {
			return nil, 0, false
		}
		seen = append(seen, make([]bool, max(int(n[1])+1-len(seen), 0))...)
		for task := n[0]; task <= n[1]; task += n[2] {
			seen[task] = true
		}
	}
	for task, in := range seen {
		if in {
			tasks = append(tasks, int64(task))
		}
	}
	return tasks, max(throttle, 0), tasks != nil
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// taskString writes pending tasks as Slurm does, which cuts a long list short.
func taskString(tasks []int64, throttle int64) (s string) {
	const most = 63
	parts := job.Ranges(tasks)
	if step := commonStep(tasks); step > 1 {
		parts = slices.Values([]string{fmt.Sprintf("%d-%d:%d", tasks[0], tasks[len(tasks)-1], step)})
	}
	for part := range parts {
		if s = strings.TrimPrefix(s+","+part, ","); len(s) > most {
			s = s[:most-3] + "..."
			break
		}
	}
	if s != "" && throttle > 0 {
		s += "%" + job.Text(throttle)
	}
	return s
}

// commonStep returns the distance between all tasks, where there are enough for Slurm to write "0-20:2".
func commonStep(tasks []int64) int64 {
	if len(tasks) <= 5 || tasks[len(tasks)-1]-tasks[0] <= 10 {
		return 0
	}
	step := tasks[1] - tasks[0]
	for i := 2; i < len(tasks) && step > 1; i++ {
		if tasks[i]-tasks[i-1] != step {
			return 0
		}
	}
	return step
}

// split gives a task of an array's shared record one of its own. The last task keeps the array's id.
func (t *jobTable) split(shared *jobRow, task int64) *jobRow {
	own := shared
	switch at, _ := slices.BinarySearch(shared.pending, task); {
	case len(shared.pending) == 1:
		shared.pending = nil
	case at == 0: // the usual case, which must not move the rest
		shared.pending = shared.pending[1:]
	default:
		shared.pending = slices.Delete(shared.pending, at, at+1)
	}
	if shared.pending != nil {
		t.store(shared)
		own = &jobRow{V0044Job: *shared.DeepCopy()}
		own.JobId = t.lastID + 1
	}
	own.ArrayTaskId = api.Uint32(task)
	t.store(own)
	return own
}
