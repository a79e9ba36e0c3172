package interceptor_test

import (
	"context"
	"fmt"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/types"
)

func Example() {
	c := interceptor.NewClient(fake.NewCluster().Client(), interceptor.Funcs{
		Delete: func(ctx context.Context, c client.Client, obj types.Object, opts ...client.DeleteOption) error {
			fmt.Println("deleting", obj.GetKey(), "with Cascade:", client.NewDeleteOptions(opts...).Cascade)
			return c.Delete(ctx, obj, opts...)
		},
	})
	fmt.Println(client.Qos(c).Delete(context.Background(), "gpu", client.Cascade))
	// Output:
	// deleting gpu with Cascade: true
	// slurm: delete Qos "gpu": not found
}
