package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044ControllerPing is Slurm's controller ping.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ControllerPing struct {
	metav1.TypeMeta         `json:",inline"`
	api.V0044ControllerPing `json:",inline"`
}

// V0044ControllerPingList is a list of V0044ControllerPing.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ControllerPingList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044ControllerPing `json:"items"`
}

func init() { register(&V0044ControllerPing{}, &V0044ControllerPingList{}) }

// GetKey returns the key.
func (*V0044ControllerPing) GetKey() ObjectKey { return "" }

func (*V0044ControllerPing) selectableFields() fieldTable { return nil }
