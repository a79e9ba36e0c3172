package job

import (
	"cmp"
	"strings"
)

// Tasks is an array's list of waiting tasks, such as "1,4-9:2%3". Slurm cuts a long one short with "...".
type Tasks string

// Has reports whether the list is known to hold a task.
func (t Tasks) Has(task int64) (found bool) {
	t.each(func(first, last, step int64) {
		found = found || first <= task && task <= last && (task-first)%step == 0
	})
	return found
}

// Count returns the number of tasks. ok is false if the list is empty or cut short.
func (t Tasks) Count() (n int64, ok bool) {
	ok = t.each(func(first, last, step int64) { n += (last-first)/step + 1 })
	return n, ok
}

// each visits the ranges up to the first that cannot be read, and reports whether that was all.
func (t Tasks) each(visit func(first, last, step int64)) bool {
	list, _, _ := strings.Cut(string(t), "%")
	for part := range strings.SplitSeq(list, ",") {
		part, stepText, _ := strings.Cut(part, ":")
		firstText, lastText, _ := strings.Cut(part, "-")
		first, firstOK := number(firstText)
		last, lastOK := number(cmp.Or(lastText, firstText))
		step, stepOK := number(cmp.Or(stepText, "1"))
		if !firstOK || !lastOK || !stepOK || last < first || step == 0 {
			return false
		}
		visit(first, last, step)
	}
	return true
}
