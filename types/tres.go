package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Tres is a resource that accounting tracks, and that limits may therefore name.
//
// Lists can be selected by type and name.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Tres struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Tres   `json:",inline"`
}

// V0044TresList is a list of tracked resources.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044TresList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Tres `json:"items"`
}

func init() { register(&V0044Tres{}, &V0044TresList{}) }

// GetKey returns the type and the name, as in "cpu" or "gres/gpu".
func (t *V0044Tres) GetKey() ObjectKey { return ObjectKey(t.Key()) }

func (*V0044Tres) selectableFields() fieldTable { return tresFields }

var tresFields = fieldTable{
	"type": nameField(func(t *V0044Tres) string { return deref(t.Type) }),
	"name": nameField(func(t *V0044Tres) string { return deref(t.Name) }),
}
