package job

import (
	"iter"
	"sort"
)

// Ranges yields ascending, distinct numbers as Slurm writes them: "1-3", "5", "7-8".
// A range takes logarithmic time, however long it is.
func Ranges(numbers []int64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := numbers; len(rest) > 0; {
			n := sort.Search(len(rest), func(i int) bool { return rest[i]-rest[0] > int64(i) })
			text := Text(rest[0])
			if n > 1 {
				text += "-" + Text(rest[n-1])
			}
			if rest = rest[n:]; !yield(text) {
				return
			}
		}
	}
}
