package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044License is a pool of licences, with how many are in use.
//
// Lists can be selected by name, and by remote ("true" or "false").
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044License struct {
	metav1.TypeMeta  `json:",inline"`
	api.V0044License `json:",inline"`
}

// V0044LicenseList is a list of licences.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044LicenseList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044License `json:"items"`
}

func init() { register(&V0044License{}, &V0044LicenseList{}) }

// GetKey returns the name. A pool that is tied to nodes shares its name with
// others, so its key has the form "name(nodes)".
func (l *V0044License) GetKey() ObjectKey {
	if l.Nodes != "" {
		return ObjectKey(l.LicenseName + "(" + l.Nodes + ")")
	}
	return ObjectKey(l.LicenseName)
}

func (*V0044License) selectableFields() fieldTable { return licenseFields }

var licenseFields = fieldTable{
	"name":   textField(func(l *V0044License) string { return l.LicenseName }),
	"remote": truthField(func(l *V0044License) bool { return l.Remote }),
}
