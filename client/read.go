package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func (r *resource[T, P, C, U]) Get(ctx context.Context, c *restClient, key types.ObjectKey, obj types.Object, o GetOptions) error {
	stored, err := r.fetch(ctx, c, key, o)
	if err == nil {
		r.assign(obj, stored)
	}
	return err
}

func (r *resource[T, P, C, U]) List(ctx context.Context, c *restClient, list types.ObjectList, o ListOptions) error {
	if r.list == nil {
		return unsupported()
	}
	matches, err := o.Matcher(P(new(T)))
	if err != nil {
		return err
	}
	kind := object.Kind(P(new(T)))
	// Always here too, because Slurm ignores several filters without a word.
	o.sieve = &reply.Sieve{HandsOn: o.handOn != nil, Keep: func(obj types.Object) bool {
		object.Stamp(obj, kind)
		if o.handOn != nil {
			o.handOn(obj)
			return false
		}
		return matches(obj)
	}}
	items, meta, err := r.list(ctx, c, o)
	if err = present(items, err); err != nil {
		return err
	}
	if !o.sieve.Used {
		items = reply.Sift(o.sieve, items)
	}
	if len(items) < cap(items)/2 {
		items = slices.Clone(slices.Clip(items)) // or a few objects would hold the memory of many
	}
	*object.Items[T](list), *list.GetListMeta() = items, meta
	object.Stamp(list, kind+"List")
	return nil
}

func (r *resource[T, P, C, U]) fetch(ctx context.Context, c *restClient, key types.ObjectKey, o GetOptions) (*T, error) {
	switch {
	case r.get == nil:
		return nil, unsupported()
	case key == "":
		return nil, slurmerr.New(ErrInvalid, "the key is empty")
	}
	return r.get(ctx, c, key, o)
}

func (r *resource[T, P, C, U]) assign(obj types.Object, stored *T) {
	*obj.(P) = *stored
	object.Stamp(obj, object.Kind(obj))
}

func unsupported() error {
	return slurmerr.New(ErrUnsupported, "Slurm cannot do this to objects of this kind")
}

// present turns a reply without its list into an error. Slurm gives such a 200
// when it has done nothing, and it must not read as an empty list.
func present[T any](items []T, err error) error {
	if err == nil && items == nil {
		return reply.Broken(false, "the reply lacks its list of objects")
	}
	return err
}

// find returns a copy of the first item that matches, or ErrNotFound.
func find[T any](items []T, err error, matches func(*T) bool) (*T, error) {
	if err := present(items, err); err != nil {
		return nil, err
	}
	for i := range items {
		if matches(&items[i]) {
			return new(items[i]), nil
		}
	}
	return nil, ErrNotFound
}

// errLookalike marks a key that names no object, but that a write would take for another's.
var errLookalike = errors.New("lookalike")

// lookalike returns the ErrNotFound that Create turns into ErrAlreadyExists.
func lookalike(other types.ObjectKey) error {
	return &Error{Reason: ErrNotFound, Cause: errLookalike, Message: fmt.Sprintf("Slurm cannot tell this name from %q", other)}
}

func deref[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}
