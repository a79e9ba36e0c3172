package job

import (
	"slices"
	"strings"
	"testing"
)

func tasksOf(list string) (tasks []int64) {
	for task := range int64(30) {
		if Tasks(list).Has(task) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func TestTasks(t *testing.T) {
	for list, want := range map[string][]int64{
		"": nil, "0": {0}, "3-6%2": {3, 4, 5, 6}, "1,4-9:2%3": {1, 4, 6, 8},
		"1,2...": {1}, "1,3-2...": {1}, "1,3-9:...": {1}, "1,...": {1}, "-4": nil, "1-4:0": nil,
	} {
		if got := tasksOf(list); !slices.Equal(got, want) {
			t.Errorf("%q holds %v, want %v", list, got, want)
		}
	}
}

// Wherever Slurm cuts a list, what is left must hold no task that the list does not.
func FuzzTasksCutShort(f *testing.F) {
	f.Add("1,12-28:4%3", uint8(6))
	f.Fuzz(func(t *testing.T, list string, at uint8) {
		cut := list[:min(int(at), len(list))] + "..."
		for _, task := range tasksOf(cut) {
			if !Tasks(list).Has(task) {
				t.Errorf("%q holds %d, and %q does not", cut, task, list)
			}
		}
	})
}

// FuzzTasksCount reads its input as a list of tasks, and then its bytes as the tasks to make one of.
func FuzzTasksCount(f *testing.F) {
	for _, seed := range []string{"1,4-9:2%3", "0-99", "1,3,...", "9-1", "0-99999999999999999999,1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if n, ok := Tasks(data).Count(); ok && n < 1 {
			t.Fatalf("%q has %d tasks", data, n)
		}
		var tasks []int64
		for _, b := range slices.Compact(slices.Sorted(slices.Values(data))) {
			tasks = append(tasks, int64(b))
		}
		list := strings.Join(slices.Collect(Ranges(tasks)), ",")
		if n, _ := Tasks(list).Count(); n != int64(len(tasks)) {
			t.Fatalf("%q has %d tasks, want %d", list, n, len(tasks))
		}
	})
}
