package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Statistics holds the controller's counters, as sdiag shows them. Cycle
// and RPC times are microseconds. There is one such object, with [StatisticsKey].
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Statistics struct {
	metav1.TypeMeta   `json:",inline"`
	api.V0044StatsMsg `json:",inline"`
}

// V0044StatisticsList holds the one [V0044Statistics].
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044StatisticsList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Statistics `json:"items"`
}

func init() { register(&V0044Statistics{}, &V0044StatisticsList{}) }

// StatisticsKey is the key of the one [V0044Statistics].
const StatisticsKey ObjectKey = "slurmctld"

// GetKey returns [StatisticsKey].
func (*V0044Statistics) GetKey() ObjectKey { return StatisticsKey }

func (*V0044Statistics) selectableFields() fieldTable { return nil }
