package apply_test

import (
	"context"
	"fmt"
	"log"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/types"
)

func Example() {
	ctx := context.Background()
	stored := &types.V0044Qos{}
	stored.Name = new("gpu")
	stored.Priority = api.Uint32(10)
	stored.Limits.Max.Jobs.Per.User = api.Uint32(50)
	c := fake.NewClientBuilder().WithObjects(stored).Build()

	gpu := &types.V0044Qos{}
	gpu.Name = new("gpu")
	gpu.Priority = api.Uint32(100)
	gpu.Limits.Max.Tres.Per.User = api.MustParseTres("cpu=64,mem=512G,gres/gpu=4")

	for range 2 {
		plan, err := apply.NewPlan(ctx, c, []types.Object{gpu})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(plan)
		if err := plan.Execute(ctx); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// update Qos gpu
	//     limits.max.jobs.per.user: 50 -> unlimited
	//     limits.max.tres.per.user: [] -> [cpu=64, gres/gpu=4, mem=512G]
	//     priority: 10 -> 100
	// No changes.
}

func ExamplePrune() {
	ctx := context.Background()
	member := func(user string) types.Object {
		return &types.V0044Association{V0044Assoc: api.V0044Assoc{Cluster: new("lab"), Account: new("physics"), User: &user}}
	}
	c := fake.NewClientBuilder().WithObjects(member("ann"), member("bob")).Build()

	desired := []types.Object{member(""), member("ann")}
	plan, err := apply.NewPlan(ctx, c, desired, apply.Prune{Associations: []string{"lab/physics"}, Users: []string{"b*"}})
	if err != nil {
		log.Fatal(err)
	}
	for i, err := range plan.Run(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("[%d/%d] %s\n", i+1, len(plan.Steps), plan.Steps[i])
	}
	// Output:
	// [1/2] delete Association lab/physics/bob/
	// [2/2] delete User bob
}
