package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Share is Slurm's share.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Share struct {
	metav1.TypeMeta             `json:",inline"`
	api.V0044AssocSharesObjWrap `json:",inline"`
}

// V0044ShareList is a list of V0044Share.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ShareList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Share `json:"items"`
}

func init() { register(&V0044Share{}, &V0044ShareList{}) }

// GetKey returns the key.
func (*V0044Share) GetKey() ObjectKey { return "" }

func (*V0044Share) selectableFields() fieldTable { return nil }
