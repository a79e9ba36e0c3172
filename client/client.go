package client

import (
	"context"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/bindings"
	"github.com/slurmclient/slurm-client/types"
)

// Client reads and writes Slurm's objects under the package's contract.
// Typed accessors such as [Qos] wrap it, and check requests at compile time.
//
// req is the kind's request type, as a value or a pointer; each accessor's
// interface names it. Where that is the type the object embeds, a nil req means
// the object itself.
type Client interface {
	// Get reads the object named by key into obj.
	Get(ctx context.Context, key types.ObjectKey, obj types.Object, opts ...GetOption) error
	// List reads every object of the list's kind into list.
	List(ctx context.Context, list types.ObjectList, opts ...ListOption) error
	// Create makes the object that req describes, and reads it into obj.
	Create(ctx context.Context, obj types.Object, req any, opts ...CreateOption) error
	// Update changes what req sets in the object with obj's key, and reads it into obj.
	Update(ctx context.Context, obj types.Object, req any, opts ...UpdateOption) error
	// Delete removes the object with obj's key.
	Delete(ctx context.Context, obj types.Object, opts ...DeleteOption) error
	// API returns the generated bindings, for every endpoint. They share the
	// client's token and limits, and never repeat a write that may have arrived.
	// The rest of the contract does not reach them: the caller must check names,
	// filters, the status and the reply's errors.
	API() api.ClientWithResponsesInterface
}

// restClient is the Client that talks to slurmrestd.
type restClient struct {
	// api returns undecoded replies, for package reply.
	api       *api.Client
	onWarning func(context.Context, Warning)
	// patience is maxPatience, or less under a short timeout.
	patience time.Duration
}

func (c *restClient) Get(ctx context.Context, key types.ObjectKey, obj types.Object, opts ...GetOption) error {
	return c.dispatch(ctx, "get", obj, key, func(ctx context.Context, k kind) error {
		return k.Get(ctx, c, key, obj, NewGetOptions(opts...))
	})
}

func (c *restClient) List(ctx context.Context, list types.ObjectList, opts ...ListOption) error {
	return c.dispatch(ctx, "list", list, "", func(ctx context.Context, k kind) error {
		return k.List(ctx, c, list, NewListOptions(opts...))
	})
}

func (c *restClient) Create(ctx context.Context, obj types.Object, req any, opts ...CreateOption) error {
	return c.dispatch(ctx, "create", obj, createKeyOf(obj, req), func(ctx context.Context, k kind) error {
		return k.Create(ctx, c, obj, req, NewCreateOptions(opts...))
	})
}

func (c *restClient) Update(ctx context.Context, obj types.Object, req any, opts ...UpdateOption) error {
	return c.dispatch(ctx, "update", obj, keyOf(obj), func(ctx context.Context, k kind) error {
		return k.Update(ctx, c, obj, req, NewUpdateOptions(opts...))
	})
}

func (c *restClient) Delete(ctx context.Context, obj types.Object, opts ...DeleteOption) error {
	return c.dispatch(ctx, "delete", obj, keyOf(obj), func(ctx context.Context, k kind) error {
		return k.Delete(ctx, c, obj, NewDeleteOptions(opts...))
	})
}

func (c *restClient) API() api.ClientWithResponsesInterface {
	return bindings.New(c.api, c.onWarning)
}
