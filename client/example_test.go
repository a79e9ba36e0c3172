package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
)

func Example() {
	ctx := context.Background()
	c := fake.NewCluster().Client() // in production: client.New(client.Config{...})
	qos := client.Qos(c)

	if _, err := qos.Create(ctx, api.V0044Qos{Name: new("gpu"), Flags: []api.V0044QosFlags{api.V0044QosFlagsDENYLIMIT}}); err != nil {
		log.Fatal(err)
	}
	gpu, err := qos.Update(ctx, "gpu", api.V0044Qos{Priority: api.Uint32(100)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(gpu.Priority, gpu.Flags)

	_, err = qos.Get(ctx, "debug")
	fmt.Println(errors.Is(err, client.ErrNotFound), err)
	// Output:
	// 100 [DENY_LIMIT]
	// true slurm: get Qos "debug": not found
}
