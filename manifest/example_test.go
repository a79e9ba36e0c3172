package manifest_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/manifest"
	"github.com/slurmclient/slurm-client/types"
)

func Example() {
	objects, err := manifest.Read(strings.NewReader(`
apiVersion: slurm/v0044
kind: Qos
name: gpu
description: no
priority: 100
`), "site.yaml")
	if err != nil {
		log.Fatal(err)
	}
	qos := objects[0].(*types.V0044Qos)
	fmt.Println(*qos.Name, *qos.Description, qos.Priority)
	// Output: gpu no 100
}

func ExampleError() {
	_, err := manifest.Read(strings.NewReader(`
apiVersion: slurm/v0044
kind: Qos
Name: gpu
priority: 010
flags: [deny_limit]
`), "site.yaml")
	fmt.Println(err)
	// Output:
	// site.yaml:4: document 1: Name: unknown field; it is spelt name
	// site.yaml:5: document 1: priority: 010 may be octal or decimal; write it without leading zeros
	// site.yaml:6: document 1: flags[0]: unknown value "deny_limit"; it is spelt DENY_LIMIT
}

func ExampleWrite() {
	qos := &types.V0044Qos{}
	qos.Name = new("007")
	qos.Limits.Max.Jobs.Count = api.Unlimited()
	qos.Limits.Max.Tres.Total = api.MustParseTres("cpu=64,mem=512G")
	if err := manifest.Write(os.Stdout, qos); err != nil {
		log.Fatal(err)
	}
	// Output:
	// apiVersion: slurm/v0044
	// kind: Qos
	// name: "007"
	// limits:
	//   max:
	//     jobs:
	//       count: unlimited
	//     tres:
	//       total: cpu=64,mem=512G
}
