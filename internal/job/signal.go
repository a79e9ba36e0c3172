package job

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Kill is the signal that cancels a job.
const Kill = 9

// signals holds the names that Slurm knows, with their numbers on Linux.
var signals = map[string]int64{
	"HUP": 1, "INT": 2, "QUIT": 3, "ABRT": 6, "KILL": Kill, "USR1": 10, "USR2": 12, "PIPE": 13, "ALRM": 14,
	"TERM": 15, "CHLD": 17, "CONT": 18, "STOP": 19, "TSTP": 20, "TTIN": 21, "TTOU": 22, "URG": 23, "XCPU": 24,
}

// ParseSignal reads a name, such as "USR1" or "SIGUSR1", or a number. Slurm
// takes any other name, and 0, for KILL.
func ParseSignal(s string) (int64, error) {
	if n, known := signals[strings.TrimPrefix(strings.ToUpper(s), "SIG")]; known {
		return n, nil
	}
	if n, ok := number(s); ok && n >= 1 && n <= 64 {
		return n, nil
	}
	return 0, fmt.Errorf("%.80q is neither a number from 1 to 64 nor one of %s", s, strings.Join(slices.Sorted(maps.Keys(signals)), ", "))
}

// SignalName returns Slurm's name for a signal, or its number if it has none.
func SignalName(n int64) string {
	for name, number := range signals {
		if number == n {
			return name
		}
	}
	return Text(n)
}
