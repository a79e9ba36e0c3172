package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044NodeResourceLayout is the cores, memory and generic resources that a
// running job holds on each of its nodes. Memory is MiB.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044NodeResourceLayout struct {
	metav1.TypeMeta `json:",inline"`
	// JobId is the job's id. Slurm's reply lacks it.
	JobId int64 `json:"job_id"`
	// Nodes holds the layout on each of the job's nodes.
	Nodes api.V0044NodeResourceLayoutList `json:"nodes"`
}

// V0044NodeResourceLayoutList is a list of layouts. Slurm cannot list them.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044NodeResourceLayoutList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044NodeResourceLayout `json:"items"`
}

func init() { register(&V0044NodeResourceLayout{}, &V0044NodeResourceLayoutList{}) }

// GetKey returns the job's id.
func (l *V0044NodeResourceLayout) GetKey() ObjectKey { return jobKey(l.JobId) }

func (*V0044NodeResourceLayout) selectableFields() fieldTable { return nil }
