package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Node is a compute node. Memory and disk are MiB, and CpuLoad is the load
// average times 100. State holds a base state and then flags; the methods read it.
//
// Lists can be selected by name, hostname, state (the base state or a flag),
// partition, feature, active_feature and reservation.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Node struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Node   `json:",inline"`
}

// V0044NodeList is a list of nodes.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044NodeList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Node `json:"items"`
}

func init() { register(&V0044Node{}, &V0044NodeList{}) }

// GetKey returns the name. Its letter case matters.
func (n *V0044Node) GetKey() ObjectKey { return ObjectKey(n.Name) }

// SetKey sets the name. It never fails.
func (n *V0044Node) SetKey(key ObjectKey) error {
	n.Name = string(key)
	return nil
}

func (*V0044Node) selectableFields() fieldTable { return nodeFields }

var nodeFields = fieldTable{
	"name":           textField(func(n *V0044Node) string { return n.Name }),
	"hostname":       textField(func(n *V0044Node) string { return n.Hostname }),
	"state":          enumField(func(n *V0044Node) []api.V0044NodeState { return n.State }),
	"partition":      listField(func(n *V0044Node) []string { return n.Partitions }),
	"feature":        listField(func(n *V0044Node) []string { return n.Features }),
	"active_feature": listField(func(n *V0044Node) []string { return n.ActiveFeatures }),
	"reservation":    textField(func(n *V0044Node) string { return n.Reservation }),
}
