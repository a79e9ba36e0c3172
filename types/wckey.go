package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044WCKey is Slurm's wckey.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044WCKey struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Wckey  `json:",inline"`
}

// V0044WCKeyList is a list of V0044WCKey.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044WCKeyList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044WCKey `json:"items"`
}

func init() { register(&V0044WCKey{}, &V0044WCKeyList{}) }

// GetKey returns the key.
func (*V0044WCKey) GetKey() ObjectKey { return "" }

func (*V0044WCKey) selectableFields() fieldTable { return nil }
