package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044NodeResourceLayout is Slurm's node resource layout.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044NodeResourceLayout struct {
	metav1.TypeMeta `json:",inline"`
	// JobId is the job's id. Slurm's reply lacks it.
	JobId int64 `json:"job_id"`
	// Nodes holds the layout on each of the job's nodes.
	Nodes api.V0044NodeResourceLayoutList `json:"nodes"`
}

// V0044NodeResourceLayoutList is a list of V0044NodeResourceLayout.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044NodeResourceLayoutList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044NodeResourceLayout `json:"items"`
}

func init() { register(&V0044NodeResourceLayout{}, &V0044NodeResourceLayoutList{}) }

// GetKey returns the key.
func (*V0044NodeResourceLayout) GetKey() ObjectKey { return "" }

func (*V0044NodeResourceLayout) selectableFields() fieldTable { return nil }
