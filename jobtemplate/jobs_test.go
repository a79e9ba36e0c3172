package jobtemplate

import (
	"slices"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/internal/job"
)

// FuzzCountTasks reads its input as a list of tasks, and then its bytes as the tasks to make one of.
func FuzzCountTasks(f *testing.F) {
	for _, seed := range []string{"1,4-9:2%3", "0-99", "1,3,...", "9-1", "0-99999999999999999999,1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if n, ok := countTasks(string(data)); ok && n < 1 {
			t.Fatalf("%q has %d tasks", data, n)
		}
		var tasks []int64
		for _, b := range slices.Compact(slices.Sorted(slices.Values(data))) {
			tasks = append(tasks, int64(b))
		}
		list := strings.Join(slices.Collect(job.Ranges(tasks)), ",")
		if n, _ := countTasks(list); n != len(tasks) {
			t.Fatalf("%q has %d tasks, want %d", list, n, len(tasks))
		}
	})
}
