package field

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Change is one leaf that differs, with both values as a person reads them.
type Change struct{ Path, Old, New string }

// Diff returns the leaves that are set in want and differ in have. Slices are
// compared as sets and without regard to letter case, as accounting does.
func Diff[T any](have, want *T) []Change {
	var changes []Change
	eachSet(have, want, func(path string, h, w reflect.Value) {
		if !equal(h, w) {
			changes = append(changes, Change{path, text(h), text(w)})
		}
	})
	return changes
}

// Differing returns the paths that Diff would report.
func Differing[T any](have, want *T) []string {
	var paths []string
	for _, change := range Diff(have, want) {
		paths = append(paths, change.Path)
	}
	return paths
}

// DropEqual unsets the leaves of want that Diff would not report.
func DropEqual[T any](have, want *T) {
	eachSet(have, want, func(_ string, h, w reflect.Value) {
		if equal(h, w) {
			w.SetZero()
		}
	})
}

func equal(a, b reflect.Value) bool {
	switch {
	case a.Kind() == reflect.Slice:
		return a.Len()+b.Len() == 0 || slices.EqualFunc(members(a), members(b), strings.EqualFold)
	case a.Kind() == reflect.Struct && a.Equal(b): // a limit; this spares the allocations below
		return true
	}
	return reflect.DeepEqual(a.Interface(), b.Interface()) || text(a) == text(b)
}

func text(v reflect.Value) string {
	switch {
	case v.Kind() == reflect.Slice:
		return "[" + strings.Join(members(v), ", ") + "]"
	case v.Kind() == reflect.Pointer && v.IsNil():
		return "unset"
	case v.Kind() == reflect.Pointer:
		return text(v.Elem())
	case v.Kind() == reflect.String:
		return strconv.Quote(v.String())
	}
	return fmt.Sprint(v.Interface())
}

func members(list reflect.Value) []string {
	out := make([]string, list.Len())
	for i := range out {
		out[i] = fmt.Sprint(list.Index(i).Interface())
	}
	slices.SortFunc(out, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.CompactFunc(out, strings.EqualFold)
}
