package capacity_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/resources"
)

func Example() {
	snapshot, err := capacity.Load(context.Background(), fake.NewCluster().Client(), capacity.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range snapshot.Partitions() {
		fmt.Printf("%s: %d of %d CPUs in use\n", p.Name, p.Used.CPUs, p.Maximum.CPUs)
	}
	fit, err := snapshot.Fit(capacity.Request{
		Resources: resources.Requirements{CPU: resource.MustParse("8"), Memory: resource.MustParse("8000Mi")},
		TimeLimit: time.Hour,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n%v\n", fit.Candidates, fit.Rejections[0])
	// Output:
	// cloud: 0 of 512 CPUs in use
	// main: 0 of 16 CPUs in use
	// [{Node:n0 Partition:main Score:50}]
	// c0001: is powered down
}
