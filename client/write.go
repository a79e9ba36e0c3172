package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func (r *resource[T, P, C, U]) Create(ctx context.Context, c *restClient, obj types.Object, req any, o CreateOptions) error {
	if r.create == nil {
		return unsupported()
	}
	own, err := request[C](r.orEmbedded(obj, req))
	if err != nil {
		return err
	}
	if r.createKey == nil {
		return r.submit(ctx, c, obj, own, o)
	}
	// Slurm's POST is an upsert that answers alike for both.
	key := r.CreateKey(obj, own)
	switch _, err := r.fetch(quietly(ctx), c, key, GetOptions{}); {
	case err == nil:
		return ErrAlreadyExists
	case errors.Is(err, errLookalike):
		return slurmerr.New(ErrAlreadyExists, "%s", slurmerr.From(err).Message)
	case !errors.Is(err, ErrNotFound):
		return err
	}
	w, err := r.create(ctx, c, key, own, o)
	switch {
	case err != nil:
		return notAboutObject(err)
	case o.SkipReadBack:
		return obj.(keyed).SetKey(key)
	}
	return r.readBack(ctx, c, obj, key, w)
}

// submit creates an object whose key Slurm assigns. Once there is a key it
// returns nil, whatever follows: an error would make the caller submit again.
func (r *resource[T, P, C, U]) submit(ctx context.Context, c *restClient, obj types.Object, req *C, o CreateOptions) error {
	w, err := r.create(ctx, c, "", req, o)
	if w.key == "" {
		return notAboutObject(err)
	}
	r.assign(obj, new(T))
	err = errors.Join(err, obj.(keyed).SetKey(w.key))
	if !o.SkipReadBack {
		err = errors.Join(err, r.readBack(ctx, c, obj, w.key, w))
	}
	if err != nil {
		reply.Warn(ctx, api.V0044OpenapiWarning{Description: fmt.Sprintf("created as %s, but: %v", w.key, err)})
	}
	return nil
}

func (r *resource[T, P, C, U]) Update(ctx context.Context, c *restClient, obj types.Object, req any, o UpdateOptions) error {
	if r.update == nil {
		return unsupported()
	}
	own, err := request[U](r.orEmbedded(obj, req))
	if err != nil {
		return err
	}
	var named types.ObjectKey
	if r.updateKey != nil {
		named = r.updateKey(own)
	}
	key := cmp.Or(obj.GetKey(), named)
	stored, err := r.fetch(ctx, c, key, GetOptions{})
	if err != nil {
		return err
	}
	if named != "" && named != key && named != P(stored).GetKey() {
		return slurmerr.New(ErrInvalid, "the request names %q, and an update cannot rename", named)
	}
	w, err := r.update(ctx, c, stored, own, o)
	switch {
	case err != nil:
		return r.salvage(ctx, c, obj, stored, w, err)
	case o.SkipReadBack:
		return nil
	case w.skipped:
		r.assign(obj, stored)
		return nil
	}
	return r.readBack(ctx, c, obj, key, w)
}

func (r *resource[T, P, C, U]) Delete(ctx context.Context, c *restClient, obj types.Object, o DeleteOptions) error {
	if r.delete == nil {
		return unsupported()
	}
	if _, isJob := obj.(*types.V0044Job); o.Signal != nil && !isJob {
		return slurmerr.New(ErrInvalid, "only a job can be sent a signal")
	}
	stored, err := r.fetch(ctx, c, obj.GetKey(), GetOptions{})
	if err != nil {
		return err
	}
	// slurmdbd answers 304 when there was nothing left to delete.
	if err = r.delete(ctx, c, stored, o); errors.Is(err, ErrNotModified) {
		return ErrNotFound
	}
	return err
}

func (r *resource[T, P, C, U]) CreateKey(obj types.Object, req any) types.ObjectKey {
	if r.createKey == nil {
		return ""
	}
	if typed := as[C](r.orEmbedded(obj, req)); typed != nil {
		return cmp.Or(r.createKey(typed), obj.GetKey())
	}
	return obj.GetKey()
}

// readBack reads an accepted write into obj. Slurm's 200 does not prove that it stored anything.
func (r *resource[T, P, C, U]) readBack(ctx context.Context, c *restClient, obj types.Object, key types.ObjectKey, w written[T]) error {
	stored, err := r.get(ctx, c, key, GetOptions{})
	if err != nil {
		return slurmerr.Recast(err, ErrOutcomeUnknown, "Slurm accepted the write, but reading it back failed")
	}
	r.assign(obj, stored)
	if w.unmet == nil {
		return nil
	}
	if fields := w.unmet(stored); len(fields) > 0 {
		return partial(&Error{}, fields)
	}
	return nil
}

// salvage finds out whether a refused update was applied in part, as the controller does.
func (r *resource[T, P, C, U]) salvage(ctx context.Context, c *restClient, obj types.Object, before *T, w written[T], refusal error) error {
	if errors.Is(refusal, ErrPartial) {
		// The kind has said what is missing; the object must still hold what was stored.
		_ = r.readBack(ctx, c, obj, P(before).GetKey(), written[T]{})
		return refusal
	}
	if w.unmet == nil || !errors.Is(refusal, ErrInvalid) && !errors.Is(refusal, ErrForbidden) && !errors.Is(refusal, ErrConflict) {
		return refusal
	}
	wanted := w.unmet(before)
	after, err := r.get(ctx, c, P(before).GetKey(), GetOptions{})
	if err != nil {
		return slurmerr.Recast(refusal, ErrOutcomeUnknown, "Slurm may have applied part of the update, and reading it back failed")
	}
	fields := w.unmet(after)
	if len(fields) >= len(wanted) {
		return refusal
	}
	r.assign(obj, after)
	return partial(refusal, fields)
}

func partial(cause error, fields []string) error {
	e := slurmerr.Recast(cause, ErrPartial, "Slurm did not apply %s", cmp.Or(strings.Join(fields, ", "), "all of it"))
	e.Fields = fields
	return e
}

// notAboutObject keeps a Create from failing with ErrNotFound, which callers ignore.
func notAboutObject(err error) error {
	if errors.Is(err, ErrNotFound) {
		return slurmerr.Recast(err, ErrInvalid, "the request refers to something that does not exist")
	}
	return err
}

// quietly drops the warnings of a look-up that the caller did not ask for.
func quietly(ctx context.Context) context.Context { return reply.WithWarnings(ctx, nil) }

func (r *resource[T, P, C, U]) orEmbedded(obj types.Object, req any) any {
	if req == nil && r.embedded != nil {
		return r.embedded(obj.(P))
	}
	return req
}

// request returns a checked copy of req, which must be an R or a *R.
func request[R any](req any) (*R, error) {
	typed := as[R](req)
	if typed == nil {
		return nil, slurmerr.New(ErrInvalid, "the request must be a %T or a non-nil pointer to one, not %T", *new(R), req)
	}
	return any(typed).(interface{ DeepCopy() *R }).DeepCopy(), field.Validate(typed)
}

func as[R any](req any) *R {
	if value, ok := req.(R); ok {
		return &value
	}
	typed, _ := req.(*R)
	return typed
}
