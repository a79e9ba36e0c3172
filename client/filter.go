package client

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// MatchingFields keeps the objects whose fields have the given values, as in
// MatchingFields{"user": "alice"}. Each kind's doc in package types lists its
// fields; any other is [ErrInvalid].
type MatchingFields fields.Set

// ApplyToList implements [ListOption].
func (m MatchingFields) ApplyToList(o *ListOptions) {
	o.Selectors = append(o.Selectors, fields.SelectorFromSet(fields.Set(m)))
}

// MatchingSelector is [MatchingFields] for a selector, which can also say "!=".
func MatchingSelector(s fields.Selector) ListOption {
	return listOption(func(o *ListOptions) { o.Selectors = append(o.Selectors, s) })
}

// Matching keeps the objects for which keep returns true. keep must not change or keep its argument.
func Matching[P types.Object](keep func(P) bool) ListOption {
	return listOption(func(o *ListOptions) {
		o.Predicates = append(o.Predicates, func(obj types.Object) bool { return keep(obj.(P)) })
		o.accepts = append(o.accepts, func(obj types.Object) bool { _, ok := obj.(P); return ok })
	})
}

// Matcher returns the test that the selectors and the predicates put to objects
// of obj's kind, or [ErrInvalid] if they do not fit that kind.
func (o ListOptions) Matcher(obj types.Object) (func(types.Object) bool, error) {
	if slices.ContainsFunc(o.accepts, func(accepts func(types.Object) bool) bool { return !accepts(obj) }) {
		return nil, slurmerr.New(ErrInvalid, "the function given to Matching must take a %T", obj)
	}
	var tests []func(types.Object) bool
	for _, selector := range o.Selectors {
		if selector == nil || selector.Empty() {
			continue
		}
		requirements := selector.Requirements()
		if len(requirements) == 0 { // fields.Nothing
			tests = append(tests, func(types.Object) bool { return false })
		}
		for _, r := range requirements {
			test, err := fieldTest(obj, r)
			if err != nil {
				return nil, err
			}
			tests = append(tests, test)
		}
	}
	tests = append(tests, o.Predicates...)
	return func(obj types.Object) bool {
		return !slices.ContainsFunc(tests, func(test func(types.Object) bool) bool { return !test(obj) })
	}, nil
}

func fieldTest(obj types.Object, r fields.Requirement) (func(types.Object) bool, error) {
	field, err := types.FieldOf(obj, r.Field)
	if err != nil {
		return nil, slurmerr.New(ErrInvalid, "%v", err)
	}
	value, err := field.Canonical(r.Value)
	if err != nil {
		return nil, slurmerr.Invalid(r.Field, "%v", err)
	}
	want := r.Operator != selection.NotEquals
	return func(obj types.Object) bool { return slices.Contains(field.Values(obj), value) == want }, nil
}

// selected returns the one value that the selectors allow in a field, or nil.
func (o ListOptions) selected(field string) *string {
	for _, s := range o.Selectors {
		if s == nil {
			continue
		}
		if value, found := s.RequiresExactMatch(field); found {
			return &value
		}
	}
	return nil
}

// exactly returns the value that the selectors require of one of the fields, or "".
func (o ListOptions) exactly(fields ...string) string {
	for _, name := range fields {
		if value := o.selected(name); value != nil {
			return *value
		}
	}
	return ""
}

// updateTime returns IfChangedSince as the update_time parameter, or nil.
func (o ListOptions) updateTime() *string {
	if o.IfChangedSince.IsZero() {
		return nil
	}
	return new(strconv.FormatInt(o.IfChangedSince.Unix(), 10))
}
