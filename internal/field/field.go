// Package field walks the generated types by reflection, so that merging,
// comparing and checking cover every field without a table for each kind.
//
// A leaf is a scalar, a pointer, a limit or a slice. It is unset when zero.
package field

import (
	"reflect"
	"strings"
	"sync"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

type leaf struct {
	path  string // JSON keys joined by dots
	index []int
	typ   reflect.Type
}

var leafCache sync.Map // reflect.Type to []leaf

func leavesOf(t reflect.Type) []leaf {
	if cached, ok := leafCache.Load(t); ok {
		return cached.([]leaf)
	}
	var leaves []leaf
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Type.Kind() != reflect.Struct || isLimit(f.Type) {
			leaves = append(leaves, leaf{key, f.Index, f.Type})
			continue
		}
		for _, inner := range leavesOf(f.Type) {
			leaves = append(leaves, leaf{strings.TrimPrefix(key+"."+inner.path, "."), append(f.Index[:1:1], inner.index...), inner.typ})
		}
	}
	leafCache.Store(t, leaves)
	return leaves
}

func isLimit(t reflect.Type) bool {
	switch t {
	case reflect.TypeFor[api.V0044Uint16NoValStruct](), reflect.TypeFor[api.V0044Uint32NoValStruct](),
		reflect.TypeFor[api.V0044Uint64NoValStruct](), reflect.TypeFor[api.V0044Float64NoValStruct]():
		return true
	}
	return false
}

// Ref points to one leaf of type L.
type Ref[L any] struct {
	Path  string
	Value *L
}

// All returns every leaf of v that has the type L, in a fixed order.
func All[L, T any](v *T) []Ref[L] {
	var refs []Ref[L]
	root := reflect.ValueOf(v).Elem()
	for _, l := range leavesOf(root.Type()) {
		if l.typ == reflect.TypeFor[L]() {
			p, _ := reflect.TypeAssert[*L](root.FieldByIndex(l.index).Addr())
			refs = append(refs, Ref[L]{l.path, p})
		}
	}
	return refs
}

// Set returns the paths of the leaves that are set.
func Set[T any](v *T) []string {
	var paths []string
	eachSet(v, v, func(path string, _, _ reflect.Value) { paths = append(paths, path) })
	return paths
}

// Merge copies the leaves that are set in patch to dst. The two then share memory.
func Merge[T any](dst, patch *T) {
	eachSet(dst, patch, func(_ string, to, from reflect.Value) { to.Set(from) })
}

// eachSet calls fn with both sides of every leaf that is set in patch.
func eachSet[T any](base, patch *T, fn func(path string, base, patch reflect.Value)) {
	b, p := reflect.ValueOf(base).Elem(), reflect.ValueOf(patch).Elem()
	for _, l := range leavesOf(p.Type()) {
		if v := p.FieldByIndex(l.index); !v.IsZero() {
			fn(l.path, b.FieldByIndex(l.index), v)
		}
	}
}
