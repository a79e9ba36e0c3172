package manifest

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// entry is one key of a mapping and its value, with aliases resolved.
type entry struct{ key, value *yaml.Node }

// entries returns a mapping's own entries, then those that "<<" adds to them.
func (d *decoder) entries(n *yaml.Node, path string) []entry {
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		e := entry{resolve(pair[0]), resolve(pair[1])}
		if !d.is(e.key, yaml.ScalarNode, path, "a field's name") {
			continue
		}
		if line, repeated := lines[e.key.Value]; repeated {
			d.fail(pair[0], child(path, e.key), "is given twice, first on line %d%s", line, missingMarker(e.key))
			continue
		}
		lines[e.key.Value] = pair[0].Line
		if e.key.Tag == mergeTag {
			merged = d.merged(e.value, path)
		} else {
			own = append(own, e)
		}
	}
	for _, e := range merged {
		if _, taken := lines[e.key.Value]; !taken {
			lines[e.key.Value], own = e.key.Line, append(own, e)
		}
	}
	return own
}

func missingMarker(key *yaml.Node) string {
	if key.Value == "kind" {
		return `; is a "---" missing between two objects?`
	}
	return ""
}

func (d *decoder) merged(n *yaml.Node, path string) (entries []entry) {
	sources := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		sources = n.Content
	}
	for _, source := range sources {
		if source = resolve(source); d.is(source, yaml.MappingNode, path+".<<", "fields to merge") {
			entries = append(entries, d.entries(source, path)...)
		}
	}
	return entries
}

// fields returns the JSON of a struct of type t.
func (d *decoder) fields(entries []entry, t reflect.Type, path string) map[string]any {
	out := make(map[string]any, len(entries))
	known := layoutOf(t)
	for _, e := range entries {
		f, ok := known.fields[e.key.Value]
		if !ok {
			d.unknown(e.key, path, known.keys)
		} else if at := path + "." + e.key.Value; !d.unset(e.value, f.Type, at) {
			out[e.key.Value] = d.value(e.value, f.Type, at)
		}
	}
	return out
}

func (d *decoder) unknown(key *yaml.Node, path string, known []string) {
	hint := "the fields here are " + strings.Join(known, ", ")
	if i := slices.IndexFunc(known, func(k string) bool { return alike(k, key.Value) }); i >= 0 {
		hint = "it is spelt " + known[i]
	} else if strings.Contains(key.Value, "=") {
		hint = "between { and }, a TRES string with commas needs quotes"
	}
	d.fail(key, child(path, key), "unknown field; %s", hint)
}

// alike reports whether two keys differ only in letter case and separators.
func alike(a, b string) bool { return strings.EqualFold(squeeze(a), squeeze(b)) }

var squeeze = strings.NewReplacer("_", "", "-", "", " ", "").Replace

// child returns the path of a key that may hold any text.
func child(path string, key *yaml.Node) string {
	quoted := strconv.QuoteToASCII(key.Value[:min(len(key.Value), 80)])
	if key.Value != "" && quoted[1:len(quoted)-1] == key.Value {
		return path + "." + key.Value
	}
	return path + "." + quoted
}

// layout is a struct's fields by JSON key, with embedded structs inlined.
type layout struct {
	keys   []string // in the order for writing
	fields map[string]reflect.StructField
}

// leading are the keys that say what an object is. They are written first.
var leading = []string{"apiVersion", "kind", "name", "cluster", "account", "user", "partition"}

var layouts sync.Map // reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if cached, ok := layouts.Load(t); ok {
		return cached.(*layout)
	}
	l := &layout{fields: map[string]reflect.StructField{}}
	for _, f := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			l.keys, l.fields[key] = append(l.keys, key), f
		}
	}
	slices.SortStableFunc(l.keys, func(a, b string) int { return rank(a) - rank(b) })
	layouts.Store(t, l)
	return l
}

func rank(key string) int {
	if i := slices.Index(leading, key); i >= 0 {
		return i
	}
	return len(leading)
}
