package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Partition is Slurm's partition.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Partition struct {
	metav1.TypeMeta        `json:",inline"`
	api.V0044PartitionInfo `json:",inline"`
}

// V0044PartitionList is a list of V0044Partition.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044PartitionList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Partition `json:"items"`
}

func init() { register(&V0044Partition{}, &V0044PartitionList{}) }

// GetKey returns the key.
func (*V0044Partition) GetKey() ObjectKey { return "" }

func (*V0044Partition) selectableFields() fieldTable { return nil }
