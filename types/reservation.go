package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Reservation is Slurm's reservation.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Reservation struct {
	metav1.TypeMeta          `json:",inline"`
	api.V0044ReservationInfo `json:",inline"`
}

// V0044ReservationList is a list of V0044Reservation.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ReservationList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Reservation `json:"items"`
}

func init() { register(&V0044Reservation{}, &V0044ReservationList{}) }

// GetKey returns the key.
func (*V0044Reservation) GetKey() ObjectKey { return "" }

func (*V0044Reservation) selectableFields() fieldTable { return nil }
