// Package object handles objects and lists of any kind, for code that has no type switch.
package object

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/slurmclient/slurm-client/types"
)

// Scheme knows every kind. It must not be changed.
var Scheme = newScheme()

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(types.AddToScheme(s))
	return s
}

// Kind returns the kind of an object or a list, such as "Qos" or "QosList",
// or "" for a type that package types does not define.
func Kind(obj runtime.Object) string {
	kinds, _, err := Scheme.ObjectKinds(obj)
	if err != nil {
		return ""
	}
	return kinds[0].Kind
}

// Stamp fills in the apiVersion and the kind.
func Stamp(obj runtime.Object, kind string) {
	*obj.GetObjectKind().(*metav1.TypeMeta) = metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

var apiVersion = types.GroupVersion.String()

// New returns an empty object of the kind that a list holds.
func New(list types.ObjectList) types.Object {
	return newOfKind(strings.TrimSuffix(Kind(list), "List")).(types.Object)
}

// NewList returns an empty list for obj's kind.
func NewList(obj types.Object) types.ObjectList {
	return newOfKind(Kind(obj) + "List").(types.ObjectList)
}

func newOfKind(kind string) runtime.Object {
	obj, err := Scheme.New(types.GroupVersion.WithKind(kind))
	utilruntime.Must(err)
	Stamp(obj, kind)
	return obj
}

// Items returns a pointer to the Items field of a list of T.
func Items[T any](list types.ObjectList) *[]T {
	items, err := meta.GetItemsPtr(list)
	utilruntime.Must(err)
	return items.(*[]T)
}

// Objects returns a pointer to each item of a list.
func Objects(list types.ObjectList) []types.Object {
	var out []types.Object
	utilruntime.Must(meta.EachListItem(list, func(item runtime.Object) error {
		out = append(out, item.(types.Object))
		return nil
	}))
	return out
}

// IsNil reports whether obj is nil or a nil pointer.
func IsNil(obj runtime.Object) bool {
	v := reflect.ValueOf(obj)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
