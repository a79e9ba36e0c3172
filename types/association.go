package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Association is Slurm's association.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Association struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Assoc  `json:",inline"`
}

// V0044AssociationList is a list of V0044Association.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044AssociationList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Association `json:"items"`
}

func init() { register(&V0044Association{}, &V0044AssociationList{}) }

// GetKey returns the key.
func (*V0044Association) GetKey() ObjectKey { return "" }

func (*V0044Association) selectableFields() fieldTable { return nil }
