package client_test

import (
	"context"
	"fmt"
	"log"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/types"
)

func ExampleAssociations() {
	ctx, c := context.Background(), fake.NewClientBuilder().Build()
	check := func(_ any, err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	check(client.Accounts(c).Create(ctx, api.V0044Account{Name: new("physics")}))
	check(client.Users(c).Create(ctx, api.V0044User{Name: new("ann")}))

	physics := api.V0044Assoc{Cluster: new("lab"), Account: new("physics")}
	physics.Max.Tres.Per.Job = api.MustParseTres("cpu=64")
	check(client.Associations(c).Create(ctx, physics))
	check(client.Associations(c).Create(ctx, api.V0044Assoc{Cluster: new("lab"), Account: new("physics"), User: new("ann")}))

	ann, err := client.Associations(c).Get(ctx, types.AssociationKey("lab", "physics", "ann", ""), client.Inherited)
	check(ann, err)
	fmt.Println(ann.GetKey(), ann.Qos, ann.Max.Tres.Per.Job)
	// Output: lab/physics/ann/ [normal] [cpu=64]
}
