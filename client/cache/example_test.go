package cache_test

import (
	"context"
	"fmt"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/types"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	c := fake.NewCluster().Client()

	cached := cache.New(c, cache.Options{PollInterval: 10 * time.Millisecond})
	go func() { _ = cached.Start(ctx) }()
	w, err := cached.Watch(ctx, &types.V0044QosList{})
	if err != nil {
		panic(err)
	}
	defer w.Stop()

	if _, err := client.Qos(c).Create(ctx, api.V0044Qos{Name: new("gpu")}); err != nil {
		panic(err)
	}
	for range 2 {
		event := <-w.ResultChan()
		fmt.Println(event.Type, event.Object.(types.Object).GetKey())
	}
	// Output:
	// ADDED normal
	// ADDED gpu
}
