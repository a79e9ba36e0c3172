package client

import (
	"context"
	"errors"
	"iter"

	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Reader reads one kind, whose objects are T and whose lists are L.
type Reader[T, L any] interface {
	// Get returns the object named by key.
	Get(ctx context.Context, key types.ObjectKey, opts ...GetOption) (*T, error)
	// List returns every object that the options select.
	List(ctx context.Context, opts ...ListOption) (*L, error)
	// All yields what List returns, one object at a time. An error is yielded last, with a
	// nil object, and may follow some objects. On a client made by [New], jobs, job states, nodes
	// and associations are yielded while the reply arrives, so that memory stays flat. Once the loop's
	// body has kept Slurm waiting for 3 seconds in all, the rest is read into memory.
	All(ctx context.Context, opts ...ListOption) iter.Seq2[*T, error]
}

// Writer writes one kind, whose objects are T and whose requests are C for
// Create and U for Update. Beside [ErrPartial], those two return what was stored.
type Writer[T, C, U any] interface {
	// Create makes the object that req describes and returns it.
	Create(ctx context.Context, req C, opts ...CreateOption) (*T, error)
	// Update changes what req sets in the object named by key and returns it.
	Update(ctx context.Context, key types.ObjectKey, req U, opts ...UpdateOption) (*T, error)
	// Delete removes the object named by key.
	Delete(ctx context.Context, key types.ObjectKey, opts ...DeleteOption) error
}

// typed implements Reader and Writer on any Client. *T is an object, and *L its list.
type typed[T, L, C, U any] struct{ c Client }

func (t typed[T, L, C, U]) Get(ctx context.Context, key types.ObjectKey, opts ...GetOption) (*T, error) {
	obj := new(T)
	return result(obj, t.c.Get(ctx, key, asObject(obj), opts...))
}

func (t typed[T, L, C, U]) List(ctx context.Context, opts ...ListOption) (*L, error) {
	list := new(L)
	return result(list, t.c.List(ctx, any(list).(types.ObjectList), opts...))
}

func (t typed[T, L, C, U]) Create(ctx context.Context, req C, opts ...CreateOption) (*T, error) {
	obj := new(T)
	if key := createKeyOf(asObject(obj), &req); key != "" {
		// So that wrappers see the key. Create itself reports a bad one.
		_ = any(obj).(keyed).SetKey(key)
	}
	return result(obj, t.c.Create(ctx, asObject(obj), req, opts...))
}

func (t typed[T, L, C, U]) Update(ctx context.Context, key types.ObjectKey, req U, opts ...UpdateOption) (*T, error) {
	obj, err := withKey[T]("update", key)
	if err != nil {
		return nil, err
	}
	return result(obj, t.c.Update(ctx, asObject(obj), req, opts...))
}

func (t typed[T, L, C, U]) Delete(ctx context.Context, key types.ObjectKey, opts ...DeleteOption) error {
	obj, err := withKey[T]("delete", key)
	if err != nil {
		return err
	}
	return t.c.Delete(ctx, asObject(obj), opts...)
}

func withKey[T any](verb string, key types.ObjectKey) (*T, error) {
	obj := new(T)
	if err := any(obj).(keyed).SetKey(key); err != nil {
		return nil, slurmerr.Label(slurmerr.New(ErrInvalid, "%v", err), verb, object.Kind(asObject(obj)), key)
	}
	return obj, nil
}

func asObject[T any](obj *T) types.Object { return any(obj).(types.Object) }

func result[T any](obj *T, err error) (*T, error) {
	if err != nil && !errors.Is(err, ErrPartial) {
		return nil, err
	}
	return obj, err
}
