package types

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Account is an account's record: its name, description and coordinators.
// Its place in a cluster, and its limits, are a [V0044Association].
//
// Lists can be selected by name, description, organization, flag and coordinator.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Account struct {
	metav1.TypeMeta  `json:",inline"`
	api.V0044Account `json:",inline"`
}

// V0044AccountList is a list of accounts.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044AccountList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Account `json:"items"`
}

func init() { register(&V0044Account{}, &V0044AccountList{}) }

// GetKey returns the name. Slurm ignores its letter case.
func (a *V0044Account) GetKey() ObjectKey { return ObjectKey(deref(a.Name)) }

// SetKey sets the name. It never fails.
func (a *V0044Account) SetKey(key ObjectKey) error {
	a.Name = new(string(key))
	return nil
}

func (*V0044Account) selectableFields() fieldTable { return accountFields }

var accountFields = fieldTable{
	"name":         nameField(func(a *V0044Account) string { return deref(a.Name) }),
	"description":  textField(func(a *V0044Account) string { return deref(a.Description) }),
	"organization": textField(func(a *V0044Account) string { return deref(a.Organization) }),
	"flag":         enumField(func(a *V0044Account) []api.V0044AccountFlags { return a.Flags }),
	"coordinator": accountingNamesField(func(a *V0044Account) api.V0044CoordList { return a.Coordinators },
		func(c api.V0044Coord) string { return deref(c.Name) }),
}

// accountingNamesField is a nameField with a value for each item of a list.
func accountingNamesField[P Object, E any](items func(P) []E, name func(E) string) Field {
	field := listField(func(obj P) []string {
		var names []string
		for _, item := range items(obj) {
			names = append(names, strings.ToLower(name(item)))
		}
		return names
	})
	field.Canonical = func(s string) (string, error) { return strings.ToLower(s), nil }
	return field
}
