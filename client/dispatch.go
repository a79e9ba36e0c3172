package client

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// kindOf is the library's one type switch. It returns nil for a foreign type.
func kindOf(obj runtime.Object) kind {
	switch obj.(type) {
	case *types.V0044Qos, *types.V0044QosList:
		return qosKind
	case *types.V0044Tres, *types.V0044TresList:
		return tresKind
	}
	return nil
}

// kind is a resource with its type parameters hidden.
type kind interface {
	Get(context.Context, *restClient, types.ObjectKey, types.Object, GetOptions) error
	List(context.Context, *restClient, types.ObjectList, ListOptions) error
	Create(context.Context, *restClient, types.Object, any, CreateOptions) error
	Update(context.Context, *restClient, types.Object, any, UpdateOptions) error
	Delete(context.Context, *restClient, types.Object, DeleteOptions) error
	CreateKey(types.Object, any) types.ObjectKey
}

// dispatch runs a verb on obj's kind, and names the call in its error and its warnings.
func (c *restClient) dispatch(ctx context.Context, verb string, obj runtime.Object, key types.ObjectKey,
	run func(context.Context, kind) error,
) error {
	k := kindOf(obj)
	if k == nil || object.IsNil(obj) {
		return slurmerr.Label(slurmerr.New(ErrInvalid, "want a non-nil pointer to a type of package types, got %T", obj), verb, "", key)
	}
	name := strings.TrimSuffix(object.Kind(obj), "List")
	if c.onWarning != nil {
		caller := ctx
		ctx = reply.WithWarnings(ctx, func(w api.V0044OpenapiWarning) {
			c.onWarning(caller, Warning{Verb: verb, Kind: name, Key: key, Description: w.Description, Source: w.Source})
		})
	}
	return slurmerr.Label(run(ctx, k), verb, name, key)
}

func keyOf(obj types.Object) types.ObjectKey {
	if object.IsNil(obj) {
		return ""
	}
	return obj.GetKey()
}

func createKeyOf(obj types.Object, req any) types.ObjectKey {
	if k := kindOf(obj); k != nil && !object.IsNil(obj) {
		return k.CreateKey(obj, req)
	}
	return ""
}
