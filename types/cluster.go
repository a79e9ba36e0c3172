package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Cluster is a cluster that accounting knows. Its controller fills in all but the name.
//
// Lists can be selected by name and flag.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Cluster struct {
	metav1.TypeMeta     `json:",inline"`
	api.V0044ClusterRec `json:",inline"`
}

// V0044ClusterList is a list of clusters.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ClusterList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Cluster `json:"items"`
}

func init() { register(&V0044Cluster{}, &V0044ClusterList{}) }

// GetKey returns the name. Slurm ignores its letter case.
func (c *V0044Cluster) GetKey() ObjectKey { return ObjectKey(deref(c.Name)) }

// SetKey sets the name. It never fails.
func (c *V0044Cluster) SetKey(key ObjectKey) error {
	c.Name = new(string(key))
	return nil
}

func (*V0044Cluster) selectableFields() fieldTable { return clusterFields }

var clusterFields = fieldTable{
	"name": nameField(func(c *V0044Cluster) string { return deref(c.Name) }),
	"flag": enumField(func(c *V0044Cluster) []api.V0044ClusterRecFlags { return c.Flags }),
}
