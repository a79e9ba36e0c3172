package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Statistics is Slurm's statistics.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Statistics struct {
	metav1.TypeMeta   `json:",inline"`
	api.V0044StatsMsg `json:",inline"`
}

// V0044StatisticsList is a list of V0044Statistics.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044StatisticsList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Statistics `json:"items"`
}

func init() { register(&V0044Statistics{}, &V0044StatisticsList{}) }

// GetKey returns the key.
func (*V0044Statistics) GetKey() ObjectKey { return "" }

func (*V0044Statistics) selectableFields() fieldTable { return nil }
