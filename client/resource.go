package client

import (
	"context"

	"github.com/slurmclient/slurm-client/types"
)

// pointer is *T for an object type T.
type pointer[T any] interface {
	*T
	types.Object
}

// keyed is an object that can be written, and so be given a key.
type keyed interface {
	SetKey(types.ObjectKey) error
}

// resource holds what is particular to one kind, whose objects are T and whose
// requests are C for Create and U for Update. The verbs around it are written
// once, in read.go and write.go. A nil function makes its verb ErrUnsupported.
type resource[T any, P pointer[T], C, U any] struct {
	// get returns exactly the object named, ErrNotFound or a lookalike. The key is not empty.
	get func(ctx context.Context, c *restClient, key types.ObjectKey, o GetOptions) (*T, error)
	// list may return more than the options select. Nil items mean that the reply had none.
	list func(ctx context.Context, c *restClient, o ListOptions) ([]T, types.ListMeta, error)

	// create makes an object that does not exist yet. req is valid and its own to change.
	create func(ctx context.Context, c *restClient, key types.ObjectKey, req *C, o CreateOptions) (written[T], error)
	// update changes an object that was just read. req is valid and its own to change.
	update func(ctx context.Context, c *restClient, stored *T, req *U, o UpdateOptions) (written[T], error)
	// delete removes an object that was just read.
	delete func(ctx context.Context, c *restClient, stored *T, o DeleteOptions) error

	// createKey returns the key that a request names, or "". It is nil where Slurm assigns keys.
	createKey func(*C) types.ObjectKey
	// updateKey returns the key that a request names, or "". It is nil where requests name none.
	updateKey func(*U) types.ObjectKey
	// embedded returns the request that an object embeds, where C and U are that type.
	embedded func(*T) *C
}

// none is the request type of a verb that a kind lacks.
type none struct{}

// written is what a kind reports of a write.
type written[T any] struct {
	// key is the key that Slurm assigned, for a kind without createKey.
	key types.ObjectKey
	// skipped means that there was nothing to change, so nothing was sent.
	skipped bool
	// unmet returns the fields of the request that an object does not reflect.
	// Returned beside an error, it says that Slurm may have applied some of them.
	unmet func(*T) []string
}
