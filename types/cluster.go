package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Cluster is Slurm's cluster.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Cluster struct {
	metav1.TypeMeta     `json:",inline"`
	api.V0044ClusterRec `json:",inline"`
}

// V0044ClusterList is a list of V0044Cluster.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ClusterList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Cluster `json:"items"`
}

func init() { register(&V0044Cluster{}, &V0044ClusterList{}) }

// GetKey returns the key.
func (*V0044Cluster) GetKey() ObjectKey { return "" }

func (*V0044Cluster) selectableFields() fieldTable { return nil }
