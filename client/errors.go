package client

import (
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Error is the type of every error that a [Client] returns. It matches one of
// the sentinels below under errors.Is, and implements apimachinery's APIStatus,
// so apierrors.IsNotFound and its siblings work. Its fields are:
//
//	Verb, Kind, Key  the call, such as "update", "Qos" and "gpu"
//	Reason           the sentinel, or nil if none fits
//	Message          the client's own explanation
//	Fields           the fields that were refused or not applied
//	StatusCode       the HTTP status of Slurm's reply, or 0
//	Errors           Slurm's error numbers and descriptions
//	Cause            the underlying error, such as the context's
type Error = slurmerr.Error

var (
	// ErrNotFound means that the object does not exist. An outage or a bad token never matches it.
	ErrNotFound = slurmerr.ErrNotFound
	// ErrAlreadyExists means that Create found the object.
	ErrAlreadyExists = slurmerr.ErrAlreadyExists
	// ErrInvalid means that the client or Slurm refused the input.
	ErrInvalid = slurmerr.ErrInvalid
	// ErrConflict means that the object is in use or in the wrong state. The call may work later.
	ErrConflict = slurmerr.ErrConflict
	// ErrUnauthorized means that the token is missing, wrong or expired.
	ErrUnauthorized = slurmerr.ErrUnauthorized
	// ErrForbidden means that the token's user may not do this.
	ErrForbidden = slurmerr.ErrForbidden
	// ErrUnavailable means that a daemon did not answer. The call may be repeated.
	ErrUnavailable = slurmerr.ErrUnavailable
	// ErrUnsupported means that the server, or the kind, lacks the operation.
	ErrUnsupported = slurmerr.ErrUnsupported
	// ErrPartial means that Slurm took only part of a write. The error's Fields
	// names the rest, and the object holds what was stored.
	ErrPartial = slurmerr.ErrPartial
	// ErrOutcomeUnknown means that a write may or may not have taken effect. Read
	// before repeating it. The error matches nothing that callers retry on, not
	// even context.DeadlineExceeded.
	ErrOutcomeUnknown = slurmerr.ErrOutcomeUnknown
	// ErrNotModified answers a List with [IfChangedSince] when nothing has changed.
	ErrNotModified = slurmerr.ErrNotModified
)

// Warning is something that Slurm remarked on while it served a call. Its fields are:
//
//	Verb, Kind, Key  the call, as in [Error]
//	Description      the remark
//	Source           the part of Slurm, or of the request, that caused it
type Warning = slurmerr.Warning
