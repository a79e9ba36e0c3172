package manifest

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

// Write writes the objects as YAML, one document each, in the order given.
// Limits are bare numbers or "unlimited", TRES lists are strings, and unset
// fields are left out. The same objects always give the same bytes.
//
// [Read] gives back equal objects, with apiVersion and kind filled in, but for
// the ids in TRES lists, which differ from site to site. If Read would refuse
// any of them, Write writes nothing and returns an [Error] for each mistake.
func Write(w io.Writer, objects ...types.Object) error {
	var out bytes.Buffer
	var check decoder
	for i, obj := range objects {
		check.document, check.objects = i+1, nil
		if object.IsNil(obj) || object.Kind(obj) == "" {
			check.failAt(0, "", fmt.Sprintf("a %T is nil, or not a kind of package types", obj))
			continue
		}
		obj = obj.DeepCopyObject().(types.Object)
		object.Stamp(obj, object.Kind(obj))
		doc := nodeOf(reflect.ValueOf(obj))
		if check.top(doc); len(check.problems) > 0 {
			continue
		}
		if i > 0 {
			out.WriteString("---\n")
		}
		if err := emit(&out, doc); err != nil {
			return err
		}
	}
	if out.Len() > maxSize {
		return &Error{Message: "the manifest " + errTooLarge.Error()}
	}
	if _, err := check.result(); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

// emit takes a new encoder for each document, since one keeps all that it has written.
func emit(w io.Writer, doc *yaml.Node) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(doc); err != nil {
		return err
	}
	return encoder.Close()
}

func nodeOf(v reflect.Value) *yaml.Node {
	if v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	if short, ok := shortForm(v); ok {
		return short
	}
	switch v.Kind() {
	case reflect.Struct:
		return mappingOf(v)
	case reflect.Slice:
		return sequenceOf(v)
	case reflect.String:
		return quotedIfNeeded(v.String())
	case reflect.Float64:
		return bare(strconv.FormatFloat(v.Float(), 'f', -1, 64))
	}
	return bare(fmt.Sprint(v.Interface()))
}

// shortForm writes a limit or a TRES list as one scalar, where that says it all.
func shortForm(v reflect.Value) (*yaml.Node, bool) {
	switch {
	case limits[v.Type()] != nil:
		infinite, number := v.FieldByName("Infinite").Bool(), v.FieldByName("Number")
		if infinite {
			return bare(unlimited), number.IsZero() && !v.FieldByName("Set").Bool()
		}
		return nodeOf(number), v.FieldByName("Set").Bool() && (number.CanFloat() || number.Int() >= 0)
	case v.Type() == tresList && v.Len() > 0:
		list := v.Interface().(api.V0044TresList)
		text := api.FormatTres(list)
		parsed, err := api.ParseTres(text)
		return quotedIfNeeded(text), err == nil && slices.EqualFunc(list, parsed, sameTres)
	}
	return nil, false
}

func sameTres(a, parsed api.V0044Tres) bool {
	return a.Type != nil && *a.Type == *parsed.Type && a.String() == parsed.String()
}

func mappingOf(v reflect.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	l := layoutOf(v.Type())
	for _, key := range l.keys {
		if f := v.FieldByIndex(l.fields[key].Index); !f.IsZero() {
			n.Content = append(n.Content, bare(key), nodeOf(f))
		}
	}
	return n
}

// sequenceOf keeps a short list on one line. A longer one gets a line for each item, for diffs.
func sequenceOf(v reflect.Value) *yaml.Node {
	const mostOnOneLine = 60
	n := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	width := 0
	for _, item := range v.Seq2() {
		child := nodeOf(item)
		n.Content = append(n.Content, child)
		if width += len(child.Value) + len(", "); width > mostOnOneLine || child.Kind != yaml.ScalarNode {
			n.Style = 0
		}
	}
	return n
}

func bare(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: s} }

var plainText = regexp.MustCompile(`^[\pL/_]([\pL\pN /_.,=()+@-]|:[\pL\pN])*$`)

// quotedIfNeeded quotes what any version of YAML might read as something else.
func quotedIfNeeded(s string) *yaml.Node {
	n := bare(s)
	lower := strings.ToLower(s)
	if _, isBool := booleans[lower]; isBool || slices.Contains([]string{"y", "n", "null"}, lower) ||
		!plainText.MatchString(s) || strings.HasSuffix(s, " ") {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}
