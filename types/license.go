package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044License is Slurm's license.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044License struct {
	metav1.TypeMeta  `json:",inline"`
	api.V0044License `json:",inline"`
}

// V0044LicenseList is a list of V0044License.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044LicenseList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044License `json:"items"`
}

func init() { register(&V0044License{}, &V0044LicenseList{}) }

// GetKey returns the key.
func (*V0044License) GetKey() ObjectKey { return "" }

func (*V0044License) selectableFields() fieldTable { return nil }
