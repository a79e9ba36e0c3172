package interceptor_test

import (
	"context"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestEachVerbIsInterceptedOnceAndPassedOn(t *testing.T) {
	var seen []string
	note := func(verb string, key types.ObjectKey) { seen = append(seen, verb+" "+string(key)) }
	c := fake.NewClientBuilder().WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.Client, key types.ObjectKey, obj types.Object, opts ...client.GetOption) error {
			note("get", key)
			return c.Get(ctx, key, obj, opts...)
		},
		List: func(ctx context.Context, c client.Client, list types.ObjectList, opts ...client.ListOption) error {
			note("list", "")
			return c.List(ctx, list, opts...)
		},
		Create: func(ctx context.Context, c client.Client, obj types.Object, req any, opts ...client.CreateOption) error {
			note("create", obj.GetKey())
			return c.Create(ctx, obj, req, opts...)
		},
		Update: func(ctx context.Context, c client.Client, obj types.Object, req any, opts ...client.UpdateOption) error {
			note("update", obj.GetKey())
			return c.Update(ctx, obj, req, opts...)
		},
		Delete: func(ctx context.Context, c client.Client, obj types.Object, opts ...client.DeleteOption) error {
			note("delete", obj.GetKey())
			return c.Delete(ctx, obj, opts...)
		},
	}).WithInterceptorFuncs(interceptor.Funcs{}).Build()

	ctx, qos := t.Context(), client.Qos(c)
	Must(qos.Create(ctx, api.V0044Qos{Name: new("gpu")}))(t)
	Must(qos.Update(ctx, "gpu", api.V0044Qos{Priority: api.Uint32(1)}))(t)
	Equal(t, Must(qos.Get(ctx, "gpu"))(t).Priority, api.Uint32(1))
	OK(t, qos.Delete(ctx, "gpu"))
	Equal(t, len(Must(qos.List(ctx))(t).Items), 1)
	Equal(t, seen, []string{"create gpu", "update gpu", "get gpu", "delete gpu", "list "})
}
