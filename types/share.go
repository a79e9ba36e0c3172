package types

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Share is an association's fair share and usage, as sshare shows them.
// Name is a user's if Type holds USER, and otherwise an account's.
// Fairshare.Level is unlimited for an association that has used nothing.
//
// Lists can be selected by id, account, user ("" for an account's own row),
// parent and partition.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Share struct {
	metav1.TypeMeta             `json:",inline"`
	api.V0044AssocSharesObjWrap `json:",inline"`
}

// V0044ShareList is a list of shares, each account before what it holds.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ShareList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Share `json:"items"`
}

func init() { register(&V0044Share{}, &V0044ShareList{}) }

// GetKey returns the association's id, since names repeat.
func (s *V0044Share) GetKey() ObjectKey {
	if s.Id == 0 {
		return ""
	}
	return ObjectKey(strconv.FormatInt(s.Id, 10))
}

// Account returns the account that the share belongs to.
func (s *V0044Share) Account() string {
	if s.User() != "" {
		return s.Parent
	}
	return s.Name
}

// User returns the user that the share belongs to, or "" for an account's own share.
func (s *V0044Share) User() string {
	if slices.Contains(s.Type, api.V0044AssocSharesObjWrapTypeUSER) {
		return s.Name
	}
	return ""
}

func (*V0044Share) selectableFields() fieldTable { return shareFields }

var shareFields = fieldTable{
	"id":        textField(func(s *V0044Share) string { return string(s.GetKey()) }),
	"account":   nameField((*V0044Share).Account),
	"user":      nameField((*V0044Share).User),
	"parent":    nameField(func(s *V0044Share) string { return s.Parent }),
	"partition": nameField(func(s *V0044Share) string { return s.Partition }),
}
