// Package interceptor puts functions around the verbs of a client, to inject
// errors in tests, or to add defaults, checks or logs.
package interceptor

import (
	"context"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/types"
)

// Funcs holds a function for each verb. It is called in the verb's place, with
// the wrapped client. A nil function passes the call on.
type Funcs struct {
	Get    func(ctx context.Context, c client.Client, key types.ObjectKey, obj types.Object, opts ...client.GetOption) error
	List   func(ctx context.Context, c client.Client, list types.ObjectList, opts ...client.ListOption) error
	Create func(ctx context.Context, c client.Client, obj types.Object, req any, opts ...client.CreateOption) error
	Update func(ctx context.Context, c client.Client, obj types.Object, req any, opts ...client.UpdateOption) error
	Delete func(ctx context.Context, c client.Client, obj types.Object, opts ...client.DeleteOption) error
}

// NewClient returns c with funcs around its verbs. They do not see calls through API, nor
// those that are no verb on one object, such as DeleteMany, UpdateMany and Reconfigure.
func NewClient(c client.Client, funcs Funcs) client.Client { return intercepted{c, funcs} }

type intercepted struct {
	client.Client
	funcs Funcs
}

func (i intercepted) Get(ctx context.Context, key types.ObjectKey, obj types.Object, opts ...client.GetOption) error {
	if i.funcs.Get == nil {
		return i.Client.Get(ctx, key, obj, opts...)
	}
	return i.funcs.Get(ctx, i.Client, key, obj, opts...)
}

func (i intercepted) List(ctx context.Context, list types.ObjectList, opts ...client.ListOption) error {
	if i.funcs.List == nil {
		return i.Client.List(ctx, list, opts...)
	}
	return i.funcs.List(ctx, i.Client, list, opts...)
}

func (i intercepted) Create(ctx context.Context, obj types.Object, req any, opts ...client.CreateOption) error {
	if i.funcs.Create == nil {
		return i.Client.Create(ctx, obj, req, opts...)
	}
	return i.funcs.Create(ctx, i.Client, obj, req, opts...)
}

func (i intercepted) Update(ctx context.Context, obj types.Object, req any, opts ...client.UpdateOption) error {
	if i.funcs.Update == nil {
		return i.Client.Update(ctx, obj, req, opts...)
	}
	return i.funcs.Update(ctx, i.Client, obj, req, opts...)
}

func (i intercepted) Delete(ctx context.Context, obj types.Object, opts ...client.DeleteOption) error {
	if i.funcs.Delete == nil {
		return i.Client.Delete(ctx, obj, opts...)
	}
	return i.funcs.Delete(ctx, i.Client, obj, opts...)
}
