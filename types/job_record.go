package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044JobRecord is Slurm's job record.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobRecord struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Job    `json:",inline"`
}

// V0044JobRecordList is a list of V0044JobRecord.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobRecordList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044JobRecord `json:"items"`
}

func init() { register(&V0044JobRecord{}, &V0044JobRecordList{}) }

// GetKey returns the key.
func (*V0044JobRecord) GetKey() ObjectKey { return "" }

func (*V0044JobRecord) selectableFields() fieldTable { return nil }
