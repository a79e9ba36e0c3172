package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044User is Slurm's user.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044User struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044User   `json:",inline"`
}

// V0044UserList is a list of V0044User.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044UserList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044User `json:"items"`
}

func init() { register(&V0044User{}, &V0044UserList{}) }

// GetKey returns the key.
func (*V0044User) GetKey() ObjectKey { return "" }

func (*V0044User) selectableFields() fieldTable { return nil }
