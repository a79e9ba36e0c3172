package types

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044User is a user's record in accounting. It needs no Unix user of that
// name. What the user may run under is a [V0044Association].
//
// Lists can be selected by name, administrator_level, default_account and account.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044User struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044User   `json:",inline"`
}

// V0044UserList is a list of users.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044UserList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044User `json:"items"`
}

func init() { register(&V0044User{}, &V0044UserList{}) }

// GetKey returns the name. Slurm ignores its letter case.
func (u *V0044User) GetKey() ObjectKey { return ObjectKey(deref(u.Name)) }

// SetKey sets the name. It never fails.
func (u *V0044User) SetKey(key ObjectKey) error {
	u.Name = new(string(key))
	return nil
}

func (*V0044User) selectableFields() fieldTable { return userFields }

var userFields = fieldTable{
	"name":                nameField(func(u *V0044User) string { return deref(u.Name) }),
	"administrator_level": enumField(func(u *V0044User) []api.V0044UserAdministratorLevel { return u.AdministratorLevel }),
	"default_account":     nameField(func(u *V0044User) string { return deref(u.Default.Account) }),
	"account": accountingNamesField(func(u *V0044User) api.V0044AssocShortList { return u.Associations },
		func(a api.V0044AssocShort) string { return deref(a.Account) }),
}
