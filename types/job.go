package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Job is Slurm's job.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Job struct {
	metav1.TypeMeta  `json:",inline"`
	api.V0044JobInfo `json:",inline"`
}

// V0044JobList is a list of V0044Job.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Job `json:"items"`
}

func init() { register(&V0044Job{}, &V0044JobList{}) }

// GetKey returns the key.
func (*V0044Job) GetKey() ObjectKey { return "" }

func (*V0044Job) selectableFields() fieldTable { return nil }
