package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Node is Slurm's node.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Node struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Node   `json:",inline"`
}

// V0044NodeList is a list of V0044Node.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044NodeList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Node `json:"items"`
}

func init() { register(&V0044Node{}, &V0044NodeList{}) }

// GetKey returns the key.
func (*V0044Node) GetKey() ObjectKey { return "" }

func (*V0044Node) selectableFields() fieldTable { return nil }
