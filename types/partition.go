package types

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Partition is a queue of jobs and the nodes that serve it. Times are
// minutes, except GraceTime, SuspendTime and Timeouts, which are seconds.
//
// Slurm packs flag bits into Defaults.MemoryPerCpu, Maximums.MemoryPerCpu and
// Maximums.Shares. Read the PartitionMemoryPer… fields and Oversubscribe instead.
//
// Lists can be selected by name, state and qos (the partition's own QoS).
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Partition struct {
	metav1.TypeMeta        `json:",inline"`
	api.V0044PartitionInfo `json:",inline"`
}

// V0044PartitionList is a list of partitions.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044PartitionList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Partition `json:"items"`
}

func init() { register(&V0044Partition{}, &V0044PartitionList{}) }

// GetKey returns the name. Its letter case matters.
func (p *V0044Partition) GetKey() ObjectKey { return ObjectKey(p.Name) }

// SetKey sets the name.
func (p *V0044Partition) SetKey(key ObjectKey) error {
	p.Name = string(key)
	return nil
}

// IsUp reports whether the partition both accepts and starts jobs.
func (p *V0044Partition) IsUp() bool {
	return slices.Contains(p.Partition.State, api.V0044PartitionInfoPartitionStateUP)
}

func (*V0044Partition) selectableFields() fieldTable { return partitionFields }

var partitionFields = fieldTable{
	"name":  textField(func(p *V0044Partition) string { return p.Name }),
	"state": enumField(func(p *V0044Partition) []api.V0044PartitionInfoPartitionState { return p.Partition.State }),
	"qos":   nameField(func(p *V0044Partition) string { return p.Qos.Assigned }),
}
