package types

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the apiVersion of every object, "slurm/v0044".
var GroupVersion = schema.GroupVersion{Group: "slurm", Version: "v0044"}

// AddToScheme registers every object and list. A kind is its type's name
// without the version: V0044Qos has the kind "Qos".
func AddToScheme(s *runtime.Scheme) error {
	for _, obj := range known {
		kind := strings.TrimPrefix(reflect.TypeOf(obj).Elem().Name(), "V0044")
		s.AddKnownTypeWithName(GroupVersion.WithKind(kind), obj)
	}
	return nil
}

var known []runtime.Object

// register is called once by each kind's file.
func register(obj Object, list ObjectList) { known = append(known, obj, list) }
