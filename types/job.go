package types

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/job"
)

// V0044Job is one job record of the controller: a plain job, a component of a
// heterogeneous job, an array task that has started, or all the tasks of an
// array that have not. Time limits are minutes, and memory is MiB.
//
// Lists can be selected by id, name, user, account, partition, qos, state (the
// base state or a flag), node, reservation, array_job_id and het_job_id.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Job struct {
	metav1.TypeMeta  `json:",inline"`
	api.V0044JobInfo `json:",inline"`
}

// V0044JobList is a list of jobs.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Job `json:"items"`
}

func init() { register(&V0044Job{}, &V0044JobList{}) }

// GetKey returns the record's own job id, which is unique in a list. A task that
// has not started has no record of its own: fetched as "37_2", it is the shared
// record with ArrayTaskId set beside ArrayTaskString, and keeps that key.
func (j *V0044Job) GetKey() ObjectKey {
	task := job.Key{ID: j.ArrayJobId.Number, Form: job.Task, Index: j.ArrayTaskId.Number}
	if j.ArrayTaskString != "" && j.ArrayTaskId.Set {
		return jobKey(0, task)
	}
	return jobKey(j.JobId, task, job.Key{ID: j.HetJobId.Number, Form: job.Component, Index: j.HetJobOffset.Number})
}

// SetKey sets the ids from a job id ("37"), an array task ("37_2") or a
// component of a heterogeneous job ("43+1"). Anything else is an error.
func (j *V0044Job) SetKey(key ObjectKey) error {
	k, err := job.ParseKey(key)
	if err != nil {
		return err
	}
	var unset api.V0044Uint32NoValStruct
	j.JobId, j.ArrayJobId, j.ArrayTaskId, j.HetJobId, j.HetJobOffset = 0, unset, unset, unset, unset
	switch k.Form {
	case job.Plain:
		j.JobId = k.ID
	case job.Task:
		j.ArrayJobId, j.ArrayTaskId = api.Uint32(k.ID), api.Uint32(k.Index)
	case job.Component:
		j.HetJobId, j.HetJobOffset = api.Uint32(k.ID), api.Uint32(k.Index)
	}
	return nil
}

func (j *V0044Job) states() jobStates[api.V0044JobInfoJobState] { return j.JobState }

// BaseState returns the state without its flags, such as PENDING, RUNNING or COMPLETED.
func (j *V0044Job) BaseState() api.V0044JobInfoJobState { return j.states().base() }

// StateFlags returns the flags beside the base state, such as COMPLETING.
func (j *V0044Job) StateFlags() []api.V0044JobInfoJobState { return j.states().flags() }

// HasState reports whether the base state or a flag is any of the given ones.
func (j *V0044Job) HasState(states ...api.V0044JobInfoJobState) bool {
	return j.states().hasAny(states...)
}

// IsFinished reports whether the job has ended for good. One that is still
// COMPLETING has not: its processes may live, and Slurm may yet requeue it.
func (j *V0044Job) IsFinished() bool { return j.states().finished() }

// IsSuccessful reports whether the job is finished and COMPLETED.
func (j *V0044Job) IsSuccessful() bool { return j.states().succeeded() }

// ExitStatus returns the script's exit code, or 128 plus the signal that killed
// it, as a shell does. ok is false until the job is finished, and for one that
// failed without a code, such as by a cancel while pending. The ExitCode field
// says "success" in both cases.
func (j *V0044Job) ExitStatus() (status int, ok bool) { return j.states().exitStatus(j.ExitCode) }

// Submitted returns when the job was submitted, or last requeued.
func (j *V0044Job) Submitted() (t time.Time, ok bool) { return j.SubmitTime.Time() }

// Started returns when the job started. ok is false if it has not, although the
// StartTime field then holds an estimate, or the time of the cancel.
func (j *V0044Job) Started() (t time.Time, ok bool) {
	if j.BaseState() == api.V0044JobInfoJobStatePENDING || j.states().ended() && j.Nodes == "" {
		return t, false
	}
	return j.StartTime.Time()
}

// Ended returns when the job ended. ok is false if it has not, although the
// EndTime field then holds when its time limit runs out.
func (j *V0044Job) Ended() (t time.Time, ok bool) {
	if !j.states().ended() {
		return t, false
	}
	return j.EndTime.Time()
}

// Elapsed returns how long the job has run, less the time that it was suspended.
// For a running job that is by the local clock.
func (j *V0044Job) Elapsed() time.Duration {
	from, started := j.Started()
	before := time.Duration(j.PreSusTime.Number) * time.Second
	switch {
	case !started:
		return 0
	case j.BaseState() == api.V0044JobInfoJobStateSUSPENDED:
		return before
	}
	if resumed, ok := j.SuspendTime.Time(); ok {
		from = resumed
	}
	to, ended := j.Ended()
	if !ended {
		to = time.Now()
	}
	return before + max(to.Sub(from).Truncate(time.Second), 0)
}

// NodeNames returns the nodes that the job runs or ran on.
func (j *V0044Job) NodeNames() ([]string, error) { return hostlist.Expand(j.Nodes) }

func (*V0044Job) selectableFields() fieldTable { return jobFields }

var jobFields = fieldTable{
	"id":           jobIDField(func(j *V0044Job) int64 { return j.JobId }),
	"array_job_id": jobIDField(func(j *V0044Job) int64 { return j.ArrayJobId.Number }),
	"het_job_id":   jobIDField(func(j *V0044Job) int64 { return j.HetJobId.Number }),
	"name":         textField(func(j *V0044Job) string { return j.Name }),
	"user":         textField(func(j *V0044Job) string { return j.UserName }),
	"account":      nameField(func(j *V0044Job) string { return j.Account }),
	"partition":    choicesField(func(j *V0044Job) string { return j.Partition }),
	"qos":          jobQosField(func(j *V0044Job) string { return j.Qos }),
	"state":        enumField(func(j *V0044Job) []api.V0044JobInfoJobState { return j.JobState }),
	"node":         jobNodeField((*V0044Job).NodeNames),
	"reservation":  textField(func(j *V0044Job) string { return j.ResvName }),
}
