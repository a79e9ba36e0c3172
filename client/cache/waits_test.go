package cache

import (
	"slices"
	"testing"
)

func tasksOf(list string) (tasks []int64) {
	for task := range int64(30) {
		if waits(list, task) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func TestWaits(t *testing.T) {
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
func FuzzWaits(f *testing.F) {
	f.Add("1,12-28:4%3", uint8(6))
	f.Fuzz(func(t *testing.T, list string, at uint8) {
		cut := list[:min(int(at), len(list))] + "..."
		for _, task := range tasksOf(cut) {
			if !waits(list, task) {
				t.Errorf("%q holds %d, and %q does not", cut, task, list)
			}
		}
	})
}
