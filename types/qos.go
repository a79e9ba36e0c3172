package types

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Qos is a quality of service: a named set of limits, a priority and
// preemption rules. Wall clock limits are minutes, grace and exempt times are
// seconds, and memory is MiB.
//
// Lists can be selected by name, id, description, flag and preempt_mode.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Qos struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Qos    `json:",inline"`
}

// V0044QosList is a list of QoS.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044QosList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Qos `json:"items"`
}

func init() { register(&V0044Qos{}, &V0044QosList{}) }

// GetKey returns the name. Slurm ignores its letter case.
func (q *V0044Qos) GetKey() ObjectKey { return ObjectKey(deref(q.Name)) }

// SetKey sets the name. It never fails.
func (q *V0044Qos) SetKey(key ObjectKey) error {
	q.Name = new(string(key))
	return nil
}

func (*V0044Qos) selectableFields() fieldTable { return qosFields }

var qosFields = fieldTable{
	"name":         nameField(func(q *V0044Qos) string { return deref(q.Name) }),
	"id":           textField(func(q *V0044Qos) string { return strconv.FormatInt(deref(q.Id), 10) }),
	"description":  textField(func(q *V0044Qos) string { return deref(q.Description) }),
	"flag":         enumField(func(q *V0044Qos) []api.V0044QosFlags { return q.Flags }),
	"preempt_mode": enumField(func(q *V0044Qos) []api.V0044QosPreemptMode { return q.Preempt.Mode }),
}
