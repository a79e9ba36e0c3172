package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Account is Slurm's account.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Account struct {
	metav1.TypeMeta  `json:",inline"`
	api.V0044Account `json:",inline"`
}

// V0044AccountList is a list of V0044Account.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044AccountList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Account `json:"items"`
}

func init() { register(&V0044Account{}, &V0044AccountList{}) }

// GetKey returns the key.
func (*V0044Account) GetKey() ObjectKey { return "" }

func (*V0044Account) selectableFields() fieldTable { return nil }
