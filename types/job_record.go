package types

import (
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/job"
)

// V0044JobRecord is what accounting keeps of one run of a job, with its steps.
// It outlives the [V0044Job], and can lag it by some seconds.
//
// Lists can be selected by id, name, user, account, partition, qos, state, node,
// reservation, array_job_id and het_job_id.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobRecord struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Job    `json:",inline"`
}

// V0044JobRecordList is a list of job records.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobRecordList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044JobRecord `json:"items"`
}

func init() { register(&V0044JobRecord{}, &V0044JobRecordList{}) }

// GetKey returns the record's own job id.
func (r *V0044JobRecord) GetKey() ObjectKey {
	return jobKey(r.JobId,
		job.Key{ID: r.Array.JobId, Form: job.Task, Index: r.Array.TaskId.Number},
		job.Key{ID: r.Het.JobId, Form: job.Component, Index: r.Het.JobOffset.Number})
}

// SetKey is [V0044Job.SetKey].
func (r *V0044JobRecord) SetKey(key ObjectKey) error {
	var j V0044Job
	if err := j.SetKey(key); err != nil {
		return err
	}
	r.JobId, r.Array.JobId, r.Array.TaskId = j.JobId, j.ArrayJobId.Number, j.ArrayTaskId
	r.Het = api.V0044Job_Het{JobId: j.HetJobId.Number, JobOffset: j.HetJobOffset}
	return nil
}

func (r *V0044JobRecord) states() jobStates[api.V0044JobStateCurrent] { return r.State.Current }

// BaseState is [V0044Job.BaseState].
func (r *V0044JobRecord) BaseState() api.V0044JobStateCurrent { return r.states().base() }

// HasState is [V0044Job.HasState].
func (r *V0044JobRecord) HasState(states ...api.V0044JobStateCurrent) bool {
	return r.states().hasAny(states...)
}

// IsFinished is [V0044Job.IsFinished].
func (r *V0044JobRecord) IsFinished() bool { return r.states().finished() }

// IsSuccessful is [V0044Job.IsSuccessful].
func (r *V0044JobRecord) IsSuccessful() bool { return r.states().succeeded() }

// ExitStatus is [V0044Job.ExitStatus].
func (r *V0044JobRecord) ExitStatus() (status int, ok bool) { return r.states().exitStatus(r.ExitCode) }

// Submitted returns when the job was submitted, or requeued for this run.
func (r *V0044JobRecord) Submitted() (t time.Time, ok bool) { return recordTime(r.Time.Submission) }

// Started returns when the run started. ok is false if it has not, or never did.
func (r *V0044JobRecord) Started() (t time.Time, ok bool) { return recordTime(r.Time.Start) }

// Ended returns when the run ended. ok is false if it has not.
func (r *V0044JobRecord) Ended() (t time.Time, ok bool) { return recordTime(r.Time.End) }

// Elapsed returns how long the job had run when the record was read.
func (r *V0044JobRecord) Elapsed() time.Duration { return time.Duration(r.Time.Elapsed) * time.Second }

// recordTime reads a timestamp, where accounting writes "never" as 0 or as 4294967294.
func recordTime(n int64) (t time.Time, ok bool) {
	if n >= math.MaxUint32-1 {
		return t, false
	}
	return api.Uint64(n).Time()
}

// NodeNames returns the nodes that the job ran on.
func (r *V0044JobRecord) NodeNames() ([]string, error) {
	if r.Nodes == "None assigned" {
		return nil, nil
	}
	return hostlist.Expand(r.Nodes)
}

func (*V0044JobRecord) selectableFields() fieldTable { return jobRecordFields }

var jobRecordFields = fieldTable{
	"id":           jobIDField(func(r *V0044JobRecord) int64 { return r.JobId }),
	"array_job_id": jobIDField(func(r *V0044JobRecord) int64 { return r.Array.JobId }),
	"het_job_id":   jobIDField(func(r *V0044JobRecord) int64 { return r.Het.JobId }),
	"name":         textField(func(r *V0044JobRecord) string { return r.Name }),
	"user":         textField(func(r *V0044JobRecord) string { return r.User }),
	"account":      nameField(func(r *V0044JobRecord) string { return r.Account }),
	"partition":    choicesField(func(r *V0044JobRecord) string { return r.Partition }),
	"qos":          jobQosField(func(r *V0044JobRecord) string { return r.Qos }),
	"state":        enumField(func(r *V0044JobRecord) []api.V0044JobStateCurrent { return r.State.Current }),
	"node":         jobNodeField((*V0044JobRecord).NodeNames),
	"reservation":  textField(func(r *V0044JobRecord) string { return r.Reservation.Name }),
}
