package types

import (
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// V0044Association places an account under its parent, or a user under an
// account, in one cluster, and carries their limits. Wall clock limits are
// minutes, and memory is MiB.
//
// Lists can be selected by cluster, account, user, partition, parent_account,
// id, is_default, qos and default_qos. An empty user selects the accounts' own
// associations. Only the cluster's letter case matters.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Association struct {
	metav1.TypeMeta `json:",inline"`
	api.V0044Assoc  `json:",inline"`
}

// V0044AssociationList is a list of associations.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044AssociationList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Association `json:"items"`
}

func init() { register(&V0044Association{}, &V0044AssociationList{}) }

// AssociationKey returns "cluster/account/user/partition". An account's own
// association has no user, and most have no partition: "lab/physics//".
func AssociationKey(cluster, account, user, partition string) ObjectKey {
	return joinKey(cluster, account, user, partition)
}

// GetKey returns the [AssociationKey]. Slurm ignores its letter case.
func (a *V0044Association) GetKey() ObjectKey {
	return AssociationKey(deref(a.Cluster), deref(a.Account), deref(a.User), deref(a.Partition))
}

// SetKey sets the cluster, the account, the user and the partition from an [AssociationKey].
func (a *V0044Association) SetKey(key ObjectKey) error {
	return splitKey(key, "cluster/account/user/partition", &a.Cluster, &a.Account, &a.User, &a.Partition)
}

func (*V0044Association) selectableFields() fieldTable { return associationFields }

var associationFields = fieldTable{
	"cluster":        textField(func(a *V0044Association) string { return deref(a.Cluster) }),
	"account":        nameField(func(a *V0044Association) string { return deref(a.Account) }),
	"user":           nameField(func(a *V0044Association) string { return deref(a.User) }),
	"partition":      nameField(func(a *V0044Association) string { return deref(a.Partition) }),
	"parent_account": nameField(func(a *V0044Association) string { return deref(a.ParentAccount) }),
	"id":             textField(func(a *V0044Association) string { return strconv.FormatInt(deref(a.Id), 10) }),
	"is_default":     textField(func(a *V0044Association) string { return strconv.FormatBool(deref(a.IsDefault)) }),
	"default_qos":    nameField(func(a *V0044Association) string { return deref(a.Default.Qos) }),
	"qos":            accountingNamesField(func(a *V0044Association) []string { return a.Qos }, func(q string) string { return q }),
}

// sacctmgr allows a slash in a name.
var (
	escapeKeyPart   = strings.NewReplacer("%", "%25", "/", "%2F")
	unescapeKeyPart = strings.NewReplacer("%25", "%", "%2F", "/")
)

// joinKey returns a key of several names, or "" if all are empty.
func joinKey(parts ...string) ObjectKey {
	for i, part := range parts {
		parts[i] = escapeKeyPart.Replace(part)
	}
	if key := strings.Join(parts, "/"); len(key) >= len(parts) {
		return ObjectKey(key)
	}
	return ""
}

// splitKey undoes joinKey. form names the parts, for the error.
func splitKey(key ObjectKey, form string, fields ...**string) error {
	parts := strings.SplitN(string(key), "/", len(fields)+1)
	if len(parts) != len(fields) {
		return fmt.Errorf("the key must have the form %s, with every slash", form)
	}
	for i, part := range parts {
		*fields[i] = new(unescapeKeyPart.Replace(part))
	}
	return nil
}
