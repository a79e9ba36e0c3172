package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044JobState is Slurm's job state.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobState struct {
	metav1.TypeMeta        `json:",inline"`
	api.V0044JobStateEntry `json:",inline"`
}

// V0044JobStateList is a list of V0044JobState.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044JobStateList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044JobState `json:"items"`
}

func init() { register(&V0044JobState{}, &V0044JobStateList{}) }

// GetKey returns the key.
func (*V0044JobState) GetKey() ObjectKey { return "" }

func (*V0044JobState) selectableFields() fieldTable { return nil }
