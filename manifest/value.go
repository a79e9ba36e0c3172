package manifest

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	nullTag  = "!!null"
	textTag  = "!!str"
	mergeTag = "!!merge"
)

var (
	tresList = reflect.TypeFor[api.V0044TresList]()

	decimal     = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)
	whole       = regexp.MustCompile(`^[-+]?[0-9]+(\.0)?$`)
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9]`)

	booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
)

func resolve(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Tag == nullTag && n.Style&yaml.TaggedStyle == 0 }

// is reports whether n is of the given kind, and records a mistake if not.
func (d *decoder) is(n *yaml.Node, kind yaml.Kind, path, want string) bool {
	switch {
	case n.Style&yaml.TaggedStyle != 0 && (n.Tag != textTag || n.Kind != yaml.ScalarNode):
		d.fail(n, path, "has the YAML tag %.80q; if it is text, put it in quotes", n.Tag)
	case n.Kind != kind || isNull(n):
		d.mismatch(n, path, want)
	default:
		return true
	}
	return false
}

func (d *decoder) mismatch(n *yaml.Node, path, want string) {
	got := fmt.Sprintf("%.80q", n.Value)
	switch {
	case n.Kind == yaml.MappingNode:
		got = "a mapping"
	case n.Kind == yaml.SequenceNode:
		got = "a list"
	case isNull(n):
		got = "YAML's null"
	}
	d.fail(n, path, "want %s, not %s", want, got)
}

// unset reports whether a field of type t is given no value.
func (d *decoder) unset(n *yaml.Node, t reflect.Type, path string) bool {
	if isNull(n) && strings.EqualFold(n.Value, "null") && indirect(t).Kind() == reflect.String {
		d.fail(n, path, "%s may be a name or no value; write %q, or leave the field out", n.Value, n.Value)
	}
	return isNull(n)
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// value returns n as the JSON of type t. After a mistake the result means nothing.
func (d *decoder) value(n *yaml.Node, t reflect.Type, path string) any {
	switch t = indirect(t); {
	case limits[t] != nil:
		return d.limit(n, t, path)
	case t == tresList && n.Kind != yaml.SequenceNode:
		return d.tres(n, path)
	case t.Kind() == reflect.Struct:
		if d.is(n, yaml.MappingNode, path, "a mapping") {
			return d.fields(d.entries(n, path), t, path)
		}
	case t.Kind() == reflect.Slice:
		return d.slice(n, t.Elem(), path)
	case t.Kind() == reflect.String:
		return d.text(n, t, path)
	case t.Kind() == reflect.Bool:
		return d.boolean(n, path)
	default:
		return d.number(n, t, path, "")
	}
	return nil
}

func (d *decoder) slice(n *yaml.Node, elem reflect.Type, path string) []any {
	if !d.is(n, yaml.SequenceNode, path, "a list, as in [a, b]") {
		return nil
	}
	out := make([]any, len(n.Content))
	for i, item := range n.Content {
		out[i] = d.value(resolve(item), elem, fmt.Sprintf("%s[%d]", path, i))
	}
	return out
}

func (d *decoder) tres(n *yaml.Node, path string) api.V0044TresList {
	if !d.is(n, yaml.ScalarNode, path, "TRES such as cpu=64,mem=512G") {
		return nil
	}
	list, err := api.ParseTres(n.Value)
	if err != nil {
		d.fail(n, path, "%v", err)
	}
	return list
}

func (d *decoder) text(n *yaml.Node, t reflect.Type, path string) string {
	if !d.is(n, yaml.ScalarNode, path, "text") {
		return ""
	}
	if problem := problemOf(&n.Value); problem != "" {
		d.fail(n, path, "%s", problem)
	} else if !validAs(t, n.Value) {
		hint := "see the constants of api." + t.Name()
		if upper := strings.ToUpper(n.Value); validAs(t, upper) {
			hint = "it is spelt " + upper
		}
		d.fail(n, path, "unknown value %.80q; %s", n.Value, hint)
	}
	return n.Value
}

// validAs reports whether s is a value of the string type t, which may be an enum.
func validAs(t reflect.Type, s string) bool {
	enum, ok := reflect.TypeAssert[interface{ Valid() bool }](reflect.ValueOf(s).Convert(t))
	return !ok || enum.Valid()
}

func (d *decoder) boolean(n *yaml.Node, path string) bool {
	const want = "true or false"
	b, ok := booleans[strings.ToLower(n.Value)]
	if d.is(n, yaml.ScalarNode, path, want) && !ok {
		d.mismatch(n, path, want)
	}
	return b
}

// number takes decimal notation only: YAML's versions disagree on 010, 1_000
// and 1:30. orElse names what else the field takes.
func (d *decoder) number(n *yaml.Node, t reflect.Type, path, orElse string) (number any) {
	form, want := whole, "a whole number"+orElse
	if t.Kind() == reflect.Float64 {
		form, want = decimal, "a number"+orElse
	}
	var err error
	switch {
	case !d.is(n, yaml.ScalarNode, path, want):
	case !form.MatchString(n.Value):
		d.mismatch(n, path, want)
	case leadingZero.MatchString(n.Value):
		d.fail(n, path, "%.80s may be octal or decimal; write it without leading zeros", n.Value)
	case form == whole:
		number, err = strconv.ParseInt(strings.TrimSuffix(n.Value, ".0"), 10, 64)
	default:
		number, err = strconv.ParseFloat(n.Value, 64)
	}
	if err != nil {
		d.fail(n, path, "%.80s does not fit in 64 bits", n.Value)
	}
	return number
}

// problemOf returns why the client would refuse to send a lone value, or "".
func problemOf[T any](v *T) string {
	if err := field.Validate(v); err != nil {
		return strings.TrimPrefix(slurmerr.From(err).Message, ": ")
	}
	return ""
}
