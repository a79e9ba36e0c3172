package reply

import (
	"reflect"

	json "github.com/goccy/go-json"
)

// mostObjects returns how many objects of a type a reply may hold. A few bytes can
// stand for a large object, so the size limit holds for the objects too.
func mostObjects(limit int64, object reflect.Type) int64 {
	return max(limit, 64<<20) / max(int64(object.Size()), 1)
}

// tooWide reports whether a list in the body has more objects than the reply type may hold.
func (b *Body) tooWide(reply reflect.Type) bool {
	if len(b.data) < 16<<10 {
		return false
	}
	for f := range reply.Fields() {
		if f.Type.Kind() != reflect.Slice {
			continue
		}
		if most := mostObjects(b.limit, f.Type.Elem()); int64(len(b.data))/2 > most && longestList(b.data) > most {
			return true
		}
	}
	return false
}

// longestList counts the entries of a reply's longest list without keeping them.
func longestList(reply []byte) (n int64) {
	var lists map[string][]struct{}
	_ = json.Unmarshal(reply, &lists) // keys that hold no list give errors, and are passed over
	for _, list := range lists {
		n = max(n, int64(len(list)))
	}
	return n
}
