package client

import (
	"context"
	"errors"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// getByName looks up an accounting name, whose letter case Slurm ignores. A name
// that a path cannot carry safely goes through the list.
func getByName[T any, P pointer[T]](key types.ObjectKey, byPath func(string) ([]T, error), all func() ([]T, error)) (*T, error) {
	if name := string(key); accounting.Addressable(name) {
		candidates, err := byPath(name)
		return pickByName[T, P](name, candidates, err, true)
	}
	candidates, err := all()
	return pickByName[T, P](string(key), candidates, err, false)
}

// getMember is getByName for the kinds whose paths never take a name for an id.
func getMember[T any, P pointer[T]](key types.ObjectKey, byPath func(string) ([]T, error), all func() ([]T, error)) (*T, error) {
	name := string(key)
	if accounting.Literal(name) {
		candidates, err := byPath(name)
		found, err := pickByName[T, P](name, candidates, err, true)
		if accounting.Unambiguous(name) || !errors.Is(err, ErrNotFound) {
			return found, err
		}
	}
	return getByName[T, P](key, byPath, all)
}

func pickByName[T any, P pointer[T]](name string, candidates []T, err error, byPath bool) (*T, error) {
	found, err := find(candidates, err, func(obj *T) bool { return strings.EqualFold(string(P(obj).GetKey()), name) })
	if !errors.Is(err, ErrNotFound) {
		return found, err
	}
	for i := range candidates {
		// By path, the database also matches a name with accents.
		if other := P(&candidates[i]).GetKey(); byPath || accounting.Slot(string(other)) == accounting.Slot(name) {
			return nil, lookalike(other)
		}
	}
	return nil, err
}

// pickByParts is pickByName for a key of several names.
func pickByParts[T any, P pointer[T]](key types.ObjectKey, candidates []T, err error) (*T, error) {
	found, err := find(candidates, err, func(obj *T) bool { return strings.EqualFold(string(P(obj).GetKey()), string(key)) })
	if !errors.Is(err, ErrNotFound) {
		return found, err
	}
	wanted := keySlots(key)
	for i := range candidates {
		if other := P(&candidates[i]).GetKey(); keySlots(other) == wanted {
			return nil, lookalike(other)
		}
	}
	return nil, err
}

func keySlots(key types.ObjectKey) string {
	parts := strings.Split(string(key), "/")
	for i, part := range parts {
		parts[i] = accounting.Slot(part)
	}
	return strings.Join(parts, "/")
}

// parseKey returns an object that holds the parts of key.
func parseKey[T any](key types.ObjectKey) (*T, error) { return withKey[T]("", key) }

// accountingFilter returns a name as a query parameter, or nil if Slurm would misread it. The
// reply is then wider, so it suits only reads, whose results are filtered again.
func accountingFilter(name string) *string {
	if !accounting.Literal(name) {
		return nil
	}
	return &name
}

// switchedOn is a query parameter that is switched on.
func switchedOn() *string { return new("true") }

// mustExist turns the ErrNotFound of something that a field refers to into ErrInvalid.
func mustExist(err error, field, what string, key types.ObjectKey) error {
	if errors.Is(err, ErrNotFound) {
		return slurmerr.Invalid(field, "there is no %s %q; create it first", what, key)
	}
	return err
}

// needsCascade is the error of a Delete that would take other objects along.
func needsCascade(format string, args ...any) error {
	return slurmerr.New(ErrConflict, format+"; delete that first, or pass Cascade", args...)
}

func rootStays() error { return slurmerr.New(ErrInvalid, "root is never deleted") }

// removedAny checks the reply to a delete, which lists what it removed.
func removedAny(removed []string, err error) error {
	switch {
	case slurmerr.Has(err, 7009):
		return slurmerr.Recast(err, ErrConflict, "a user would be left with associations but no default; move the default first")
	case err == nil && len(removed) == 0:
		return reply.Broken(true, "the reply names nothing that was removed")
	}
	return err
}

// afterCreate reports a failed second step of a Create. The read-back then gives ErrPartial, and the object.
func afterCreate(ctx context.Context, err error) {
	if err != nil {
		reply.Warn(ctx, api.V0044OpenapiWarning{Description: "created, but: " + err.Error()})
	}
}

// outlive returns the context for removing a scratch object. It ends a little after ctx does.
func outlive(ctx context.Context) (context.Context, context.CancelFunc) {
	cleanup, cancel := context.WithTimeout(context.WithoutCancel(quietly(ctx)), scratchTimeout)
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(scratchGrace, cancel) })
	return cleanup, func() { stop(); cancel() }
}
