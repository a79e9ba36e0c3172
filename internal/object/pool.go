package object

import (
	"hash/maphash"
	"reflect"
	"strings"
	"sync"

	"github.com/slurmclient/slurm-client/types"
)

// Pool makes the objects that it keeps share their equal strings, slices and
// pointers: a running job lists every core of its nodes, as its neighbours do.
// The zero value is ready, and safe for concurrent use.
type Pool struct {
	mu sync.Mutex
	// seen holds the last value with each hash, so the pool never grows.
	seen [4096]reflect.Value
}

var seed = maphash.MakeSeed()

// Keep returns a copy of obj that must never be changed. Decoded strings point into
// their reply, so a plain copy of one job would keep a whole list of jobs alive.
func (p *Pool) Keep(obj types.Object) types.Object {
	own := obj.DeepCopyObject().(types.Object)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.visit(reflect.ValueOf(own).Elem())
	return own
}

// visit shares the parts of v, then v itself, and returns its hash.
func (p *Pool) visit(v reflect.Value) (hash uint64) {
	mix := func(part uint64) { hash = (hash^part)*0x9e3779b97f4a7c15 + 1 }
	switch kind := v.Kind(); {
	case !v.CanSet():
	case v.CanInt():
		hash = uint64(v.Int())
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields builds a StructField for each, which is slow
			mix(p.visit(v.Field(i)))
		}
	case kind == reflect.String && v.Len() > 0:
		hash = maphash.String(seed, v.String())
		p.share(v, hash)
	case kind == reflect.Pointer && !v.IsNil():
		mix(p.visit(v.Elem()))
		p.share(v, hash)
	case kind == reflect.Slice && v.Len() > 0:
		for i := range v.Len() {
			mix(p.visit(v.Index(i)))
		}
		p.share(v, hash)
	}
	return hash
}

// share sets v to an equal value that was seen before, or else remembers it.
func (p *Pool) share(v reflect.Value, hash uint64) {
	seen := &p.seen[maphash.Comparable(seed, typedHash{v.Type(), hash})%uint64(len(p.seen))]
	if seen.IsValid() && reflect.DeepEqual(seen.Interface(), v.Interface()) {
		v.Set(*seen)
		return
	}
	if v.Kind() == reflect.String {
		v.SetString(strings.Clone(v.String()))
	}
	*seen = reflect.ValueOf(v.Interface()) // v itself is a field, and would keep its whole object alive
}

type typedHash struct {
	reflect.Type
	hash uint64
}
