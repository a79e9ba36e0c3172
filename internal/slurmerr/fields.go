package slurmerr

import "k8s.io/apimachinery/pkg/util/validation/field"

// InvalidFields returns an ErrInvalid that names every field in errs, which is not empty.
func InvalidFields(errs field.ErrorList) *Error {
	e := New(ErrInvalid, "%v", errs.ToAggregate())
	for _, err := range errs {
		e.Fields = append(e.Fields, err.Field)
	}
	return e
}
