package types

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// jobStates is a base state and its flags, in the spelling of any kind of job.
type jobStates[S ~string] []S

func (s jobStates[S]) base() S {
	if at := slices.IndexFunc(s, isBaseJobState); at >= 0 {
		return s[at]
	}
	return ""
}

func (s jobStates[S]) flags() []S { return slices.DeleteFunc(slices.Clone(s), isBaseJobState) }

func (s jobStates[S]) hasAny(states ...S) bool {
	return slices.ContainsFunc(states, func(state S) bool { return slices.Contains(s, state) })
}

// ended reports whether the job has stopped running, though Slurm may not be done with it.
func (s jobStates[S]) ended() bool { return isFinalJobState(s.base()) }

func (s jobStates[S]) finished() bool {
	return s.ended() && !s.hasAny("COMPLETING", "STAGE_OUT", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "SPECIAL_EXIT")
}

func (s jobStates[S]) succeeded() bool { return s.finished() && s.base() == "COMPLETED" }

// exitStatus reads an exit code, which says "success" until there is a real one.
func (s jobStates[S]) exitStatus(exit api.V0044ProcessExitCodeVerbose) (status int, ok bool) {
	n, _ := exit.ReturnCode.Value()
	if signal, _ := exit.Signal.Id.Value(); signal > 0 {
		n = 128 + signal
	}
	if !s.finished() || n == 0 && !s.succeeded() {
		return 0, false
	}
	return int(n), true
}

func isBaseJobState[S ~string](s S) bool {
	return s == "PENDING" || s == "RUNNING" || s == "SUSPENDED" || isFinalJobState(s)
}

func isFinalJobState[S ~string](s S) bool {
	switch s {
	case "COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE", "OUT_OF_MEMORY":
		return true
	}
	return false
}
