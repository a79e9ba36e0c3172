package types

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Field is a property that lists can be filtered by.
//
// +k8s:deepcopy-gen=false
type Field struct {
	// Values reads the field. Some fields have several values, such as a job's
	// partitions; a selector matches if any of them does.
	Values func(Object) []string
	// Canonical spells a selector's value as Values would, or says why no
	// object can have it.
	Canonical func(string) (string, error)
}

// FieldOf returns the named field of obj's kind. Each kind's doc lists its fields.
func FieldOf(obj Object, name string) (Field, error) {
	table := obj.selectableFields()
	if field, ok := table[name]; ok {
		return field, nil
	}
	return Field{}, fmt.Errorf("cannot select by %q; the fields are %s",
		name, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
}

type fieldTable map[string]Field

// listField is a field with any number of values, compared exactly.
func listField[P Object](values func(P) []string) Field {
	return Field{
		Values:    func(obj Object) []string { return values(obj.(P)) },
		Canonical: func(s string) (string, error) { return s, nil },
	}
}

// textField is a field with one value, compared exactly.
func textField[P Object](value func(P) string) Field {
	return listField(func(obj P) []string { return []string{value(obj)} })
}

// nameField holds a name from accounting, where Slurm ignores letter case.
func nameField[P Object](value func(P) string) Field {
	field := textField(func(obj P) string { return strings.ToLower(value(obj)) })
	field.Canonical = func(s string) (string, error) { return strings.ToLower(s), nil }
	return field
}

type enum interface {
	~string
	Valid() bool
}

// enumField holds states or flags. A misspelt one is an error, not an empty list.
func enumField[P Object, E enum](values func(P) []E) Field {
	field := listField(func(obj P) []string {
		var out []string
		for _, v := range values(obj) {
			out = append(out, string(v))
		}
		return out
	})
	field.Canonical = func(s string) (string, error) {
		for _, spelling := range []string{s, strings.ToUpper(s)} {
			if E(spelling).Valid() {
				return spelling, nil
			}
		}
		return "", fmt.Errorf("%q is not a %T", s, E(""))
	}
	return field
}
