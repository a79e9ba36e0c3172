// Package slurmerr defines the error that package client exports.
package slurmerr

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

// reason is a sentinel, with the Kubernetes status that stands for it.
type reason struct {
	text   string
	status metav1.StatusReason
	code   int32
}

func (r *reason) Error() string { return r.text }

// The sentinels. Package client documents them.
var (
	ErrNotFound      error = &reason{"not found", metav1.StatusReasonNotFound, http.StatusNotFound}
	ErrAlreadyExists error = &reason{"already exists", metav1.StatusReasonAlreadyExists, http.StatusConflict}
	ErrInvalid       error = &reason{"invalid", metav1.StatusReasonInvalid, http.StatusUnprocessableEntity}
	ErrConflict      error = &reason{"conflict", metav1.StatusReasonConflict, http.StatusConflict}
	ErrUnauthorized  error = &reason{"unauthorized", metav1.StatusReasonUnauthorized, http.StatusUnauthorized}
	ErrForbidden     error = &reason{"forbidden", metav1.StatusReasonForbidden, http.StatusForbidden}
	ErrUnavailable   error = &reason{"unavailable", metav1.StatusReasonServiceUnavailable, http.StatusServiceUnavailable}
	ErrUnsupported   error = &reason{"unsupported", metav1.StatusReasonMethodNotAllowed, http.StatusMethodNotAllowed}
	ErrNotModified   error = &reason{"not modified", "NotModified", http.StatusNotModified}

	// These two take a code that none of apimachinery's Is functions match.
	ErrPartial        error = &reason{"partly applied", "Partial", http.StatusFailedDependency}
	ErrOutcomeUnknown error = &reason{"outcome unknown", "OutcomeUnknown", http.StatusFailedDependency}
)

// Error is the failure of one call.
type Error struct {
	// Verb, Kind and Key say which call failed, such as "update", "Qos" and "gpu".
	Verb string
	Kind string
	Key  types.ObjectKey
	// Reason is the sentinel that the error matches, or nil if none fits.
	Reason error
	// Message is the client's own explanation.
	Message string
	// Fields names the fields that were refused or not applied.
	Fields []string
	// StatusCode is the HTTP status of Slurm's reply, or 0 if there was none.
	StatusCode int
	// Errors holds Slurm's error numbers and descriptions.
	Errors []api.V0044OpenapiError
	// Cause is the underlying error, such as the context's, or nil.
	Cause error
}

// New returns an error for the given sentinel.
func New(reason error, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns an ErrInvalid that names a field.
func Invalid(field, format string, args ...any) *Error {
	return &Error{Reason: ErrInvalid, Fields: []string{field}, Message: field + ": " + fmt.Sprintf(format, args...)}
}

// From returns a copy of the *Error in err, or an *Error caused by err.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return new(*e)
	}
	if _, ok := errors.AsType[*reason](err); ok && errors.Unwrap(err) == nil {
		return &Error{Reason: err}
	}
	return &Error{Message: err.Error(), Cause: err}
}

// Label returns err as an *Error that names its call. It returns nil for nil.
func Label(err error, verb, kind string, key types.ObjectKey) error {
	if err == nil {
		return nil
	}
	e := From(err)
	e.Verb, e.Kind, e.Key = verb, kind, key
	return e
}

// Recast gives err another reason and puts an explanation in front. The result
// no longer matches the old reason, nor a cause that callers would retry on.
func Recast(err, reason error, format string, args ...any) *Error {
	e := From(err)
	was := e.Message
	if was == "" && len(e.Errors) == 0 && e.Reason != nil {
		was = e.Reason.Error()
	}
	e.Reason, e.Message, e.Cause = reason, join(fmt.Sprintf(format, args...), was), nil
	if errors.Is(err, context.Canceled) {
		e.Cause = context.Canceled
	}
	return e
}

// Has reports whether err carries one of Slurm's error numbers.
func Has(err error, numbers ...int64) bool {
	if e, ok := errors.AsType[*Error](err); ok {
		for _, entry := range e.Errors {
			if slices.Contains(numbers, entry.ErrorNumber) {
				return true
			}
		}
	}
	return false
}

// Error returns the call, the reason and what Slurm said, on one line.
func (e *Error) Error() string {
	call := strings.TrimSpace("slurm: " + e.Verb + " " + e.Kind)
	if e.Key != "" {
		call += fmt.Sprintf(" %.300q", e.Key)
	}
	parts := []string{strings.TrimSuffix(call, ":")}
	if e.Reason != nil {
		parts = append(parts, e.Reason.Error())
	}
	text := join(append(parts, e.Message, Said(e))...)
	if e.StatusCode != 0 && e.StatusCode != http.StatusOK {
		text += fmt.Sprintf(" [HTTP %d]", e.StatusCode)
	}
	return text
}

// Said returns Slurm's own words in e.
func Said(e *Error) string {
	var said []string
	for _, entry := range e.Errors[:min(len(e.Errors), 10)] {
		said = append(said, fmt.Sprintf("%.1000s (error %d)", join(entry.Description, entry.Error), entry.ErrorNumber))
	}
	if more := len(e.Errors) - len(said); more > 0 {
		said = append(said, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(said, "; ")
}

// Is reports whether target is the error's Reason.
func (e *Error) Is(target error) bool { return e.Reason != nil && target == e.Reason }

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }

// Status implements apimachinery's APIStatus. The reason and the code come
// from the sentinel, because Slurm's own HTTP status misleads.
func (e *Error) Status() metav1.Status {
	r, ok := errors.AsType[*reason](e.Reason)
	switch {
	case ok:
	case errors.Is(e.Cause, context.DeadlineExceeded):
		r = &reason{status: metav1.StatusReasonTimeout, code: http.StatusGatewayTimeout}
	default:
		r = &reason{status: metav1.StatusReasonInternalError, code: http.StatusInternalServerError}
	}
	details := &metav1.StatusDetails{Group: types.GroupVersion.Group, Kind: e.Kind, Name: string(e.Key)}
	for _, field := range e.Fields {
		details.Causes = append(details.Causes, metav1.StatusCause{Type: metav1.CauseTypeFieldValueInvalid, Field: field})
	}
	return metav1.Status{Status: metav1.StatusFailure, Message: e.Error(), Reason: r.status, Code: r.code, Details: details}
}

// join puts ": " between the parts that are neither empty nor a repeat.
func join(parts ...string) string {
	var kept []string
	for i, part := range parts {
		if part != "" && (i == 0 || part != parts[i-1]) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, ": ")
}
