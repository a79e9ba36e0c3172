package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044WCKey is a workload characterization key: a label that one user may put
// on jobs in one cluster.
//
// Lists can be selected by cluster, user and name. Only the cluster's letter case matters.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044WCKey struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Wckey  `json:",inline"`
}

// V0044WCKeyList is a list of workload characterization keys.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044WCKeyList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044WCKey `json:"items"`
}

func init() { register(&V0044WCKey{}, &V0044WCKeyList{}) }

// WCKeyKey returns "cluster/user/name".
func WCKeyKey(cluster, user, name string) ObjectKey { return joinKey(cluster, user, name) }

// GetKey returns the [WCKeyKey]. Slurm ignores its letter case.
func (w *V0044WCKey) GetKey() ObjectKey {
	return WCKeyKey(deref(w.Cluster), deref(w.User), deref(w.Name))
}

// SetKey sets the cluster, the user and the name from a [WCKeyKey].
func (w *V0044WCKey) SetKey(key ObjectKey) error {
	return splitKey(key, "cluster/user/name", &w.Cluster, &w.User, &w.Name)
}

func (*V0044WCKey) selectableFields() fieldTable { return wckeyFields }

var wckeyFields = fieldTable{
	"cluster": textField(func(w *V0044WCKey) string { return deref(w.Cluster) }),
	"user":    nameField(func(w *V0044WCKey) string { return deref(w.User) }),
	"name":    nameField(func(w *V0044WCKey) string { return deref(w.Name) }),
}
