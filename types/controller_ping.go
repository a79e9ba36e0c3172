package types

import (
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044ControllerPing says whether one controller answers. Latency is microseconds.
//
// Lists can be selected by hostname, and by primary and responding ("true" or "false").
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ControllerPing struct {
	metav1.TypeMeta         `json:",inline"`
	api.V0044ControllerPing `json:",inline"`
}

// V0044ControllerPingList holds a ping for the primary controller and for each backup.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ControllerPingList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044ControllerPing `json:"items"`
}

func init() { register(&V0044ControllerPing{}, &V0044ControllerPingList{}) }

// GetKey returns the controller's host name.
func (p *V0044ControllerPing) GetKey() ObjectKey { return ObjectKey(p.Hostname) }

func (*V0044ControllerPing) selectableFields() fieldTable { return controllerPingFields }

var controllerPingFields = fieldTable{
	"hostname":   textField(func(p *V0044ControllerPing) string { return p.Hostname }),
	"primary":    truthField(func(p *V0044ControllerPing) bool { return p.Primary }),
	"responding": truthField(func(p *V0044ControllerPing) bool { return p.Responding }),
}

// truthField holds "true" or "false". Any other word is an error, not an empty list.
func truthField[P Object](value func(P) bool) Field {
	field := textField(func(obj P) string { return strconv.FormatBool(value(obj)) })
	field.Canonical = func(s string) (string, error) {
		b, err := strconv.ParseBool(s)
		return strconv.FormatBool(b), err
	}
	return field
}
