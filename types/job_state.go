package types

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
)

// V0044JobState is a job's id and state, at a hundredth of a [V0044Job]'s size.
// There is a row for each job record, except that the tasks of an array that
// have not started have a row each.
//
// The JobId field starts with the record's own id, not the array's or the
// leader's: task 37_2 reads "39_2" once it has started, and component 43+1 reads
// "44+1". Use [V0044JobState.JobKey] to get from a row to its job.
//
// Lists can be selected by id (the record's own) and state.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobState struct {
	metav1.TypeMeta        `json:",inline"`
	api.V0044JobStateEntry `json:",inline"`
}

// V0044JobStateList is a list of job states.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobStateList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044JobState `json:"items"`
}

func init() { register(&V0044JobState{}, &V0044JobStateList{}) }

// GetKey returns the JobId field, which is unique in a list.
func (s *V0044JobState) GetKey() ObjectKey { return ObjectKey(s.JobId) }

// parsed returns the zero key for an id that cannot be read.
func (s *V0044JobState) parsed() job.Key {
	// "37_*" is what remains of an array whose pending tasks were cancelled one by one.
	k, _ := job.ParseKey(strings.TrimSuffix(s.JobId, "_*"))
	return k
}

// RecordID returns the JobId of the [V0044Job] that the row belongs to.
func (s *V0044JobState) RecordID() int64 { return s.parsed().ID }

// JobKey returns the key of the [V0044Job] that the row belongs to. The tasks
// of an array that have not started all give the array's id.
func (s *V0044JobState) JobKey() ObjectKey { return jobKey(s.RecordID()) }

// Task returns the array task's index. ok is false for any other row.
func (s *V0044JobState) Task() (index int64, ok bool) { return s.index(job.Task) }

// Component returns the offset in a heterogeneous job. ok is false for any other row.
func (s *V0044JobState) Component() (offset int64, ok bool) { return s.index(job.Component) }

func (s *V0044JobState) index(form job.Form) (int64, bool) {
	if k := s.parsed(); k.Form == form {
		return k.Index, true
	}
	return 0, false
}

func (s *V0044JobState) states() jobStates[api.V0044JobInfoJobState] { return s.State }

// BaseState is [V0044Job.BaseState].
func (s *V0044JobState) BaseState() api.V0044JobInfoJobState { return s.states().base() }

// HasState is [V0044Job.HasState].
func (s *V0044JobState) HasState(states ...api.V0044JobInfoJobState) bool {
	return s.states().hasAny(states...)
}

// IsFinished is [V0044Job.IsFinished].
func (s *V0044JobState) IsFinished() bool { return s.states().finished() }

// IsSuccessful is [V0044Job.IsSuccessful].
func (s *V0044JobState) IsSuccessful() bool { return s.states().succeeded() }

func (*V0044JobState) selectableFields() fieldTable { return jobStateFields }

var jobStateFields = fieldTable{
	"id":    jobIDField((*V0044JobState).RecordID),
	"state": enumField(func(s *V0044JobState) []api.V0044JobInfoJobState { return s.State }),
}
