package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/runtime/serializer/json"

	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

var (
	apiVersion = types.GroupVersion.String()
	kinds      = object.Scheme.KnownTypes(types.GroupVersion)
	serializer = kjson.NewSerializerWithOptions(kjson.DefaultMetaFactory, object.Scheme, object.Scheme, kjson.SerializerOptions{Strict: true})
)

// mixedList is the kind of a list whose items name their own, as in kubectl.
const mixedList = "List"

// decoder rewrites documents as Slurm's JSON, for apimachinery to decode. Left
// to itself, apimachinery reads the name 007 as 7 and stops at the first bad value.
type decoder struct {
	objects  []types.Object
	problems []error
	mistakes int // of which the first maxMistakes are in problems

	file     string
	document int
	budget   int // bytes that the file's aliases may still add
}

func (d *decoder) fail(n *yaml.Node, path, format string, args ...any) {
	d.failAt(n.Line, path, fmt.Sprintf(format, args...))
}

func (d *decoder) failAt(line int, path, message string) {
	if d.mistakes++; d.mistakes > maxMistakes {
		return
	}
	d.problems = append(d.problems, &Error{
		File: d.file, Line: line, Document: d.document, Field: strings.TrimPrefix(path, "."), Message: message,
	})
}

// top decodes a whole document.
func (d *decoder) top(n *yaml.Node) {
	switch {
	case n.Kind == yaml.SequenceNode:
		d.items(n, "", "")
	case !isNull(n):
		d.object(n, "", "")
	}
}

func (d *decoder) items(n *yaml.Node, path, kind string) {
	if n = resolve(n); isNull(n) || !d.is(n, yaml.SequenceNode, path, "a list of objects") {
		return
	}
	for i, item := range n.Content {
		d.object(item, fmt.Sprintf("%s[%d]", path, i), kind)
	}
}

// object decodes an object or a list. implied is the kind that its list gives it, if any.
func (d *decoder) object(n *yaml.Node, path, implied string) {
	if n = resolve(n); !d.is(n, yaml.MappingNode, path, "an object with apiVersion and kind") {
		return
	}
	before := d.mistakes
	entries := d.entries(n, path)
	kind, ok := d.kind(n, entries, path, implied)
	if !ok {
		return
	}
	if itemKind, isList := strings.CutSuffix(kind, mixedList); isList {
		d.list(entries, path, itemKind)
		return
	}
	fields := d.fields(entries, kinds[kind], path)
	if d.mistakes > before {
		return
	}
	fields["apiVersion"], fields["kind"] = apiVersion, kind
	if obj, err := decodeStrictly(fields); err != nil {
		d.fail(n, path, "%v", err)
	} else {
		d.objects = append(d.objects, obj)
	}
}

func decodeStrictly(fields map[string]any) (types.Object, error) {
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	obj, _, err := serializer.Decode(data, nil, nil)
	if err != nil {
		return nil, err
	}
	return obj.(types.Object), nil
}

func (d *decoder) list(entries []entry, path, itemKind string) {
	for _, e := range entries {
		switch e.key.Value {
		case "items":
			d.items(e.value, path+".items", itemKind)
		case "apiVersion", "kind", "lastUpdate":
		default:
			d.unknown(e.key, path, []string{"apiVersion", "kind", "items"})
		}
	}
}

// kind checks the apiVersion and the kind. ok is false if the fields cannot be told.
func (d *decoder) kind(n *yaml.Node, entries []entry, path, implied string) (kind string, ok bool) {
	kind, at := lookUp(n, entries, "kind")
	version, versionAt := lookUp(n, entries, "apiVersion")
	switch {
	case version == apiVersion, version == "" && implied != "", version == "v1" && kind == mixedList:
	case version == "":
		d.missing(versionAt, entries, path, "apiVersion", apiVersion)
	default:
		d.fail(versionAt, path+".apiVersion", "want %s, not %.80q", apiVersion, version)
		return "", false
	}
	switch {
	case implied != "" && (kind == "" || kind == implied):
		return implied, true
	case implied != "":
		d.fail(at, path+".kind", "a %sList cannot hold a %.80q; a List can", implied, kind)
	case kind == "":
		d.missing(at, entries, path, "kind", "one of "+objectKinds)
	case kind != mixedList && kinds[kind] == nil:
		d.fail(at, path+".kind", "unknown kind %.80q; want one of %s", kind, objectKinds)
	default:
		return kind, true
	}
	return "", false
}

func (d *decoder) missing(at *yaml.Node, entries []entry, path, key, want string) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key.Value != key && alike(e.key.Value, key) }); i >= 0 {
		want += fmt.Sprintf(", and %.80q is not that key", entries[i].key.Value)
	}
	d.fail(at, path+"."+key, "is missing; want %s", want)
}

var objectKinds = strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(kind string) bool {
	return !reflect.PointerTo(kinds[kind]).Implements(reflect.TypeFor[types.Object]())
}), ", ")

// lookUp returns a key's text and where it stands, or "" and the mapping.
func lookUp(mapping *yaml.Node, entries []entry, key string) (string, *yaml.Node) {
	for _, e := range entries {
		if e.key.Value == key && !isNull(e.value) {
			return e.value.Value, e.value
		}
	}
	return "", mapping
}
