package jobtemplate_test

import (
	"context"
	"fmt"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/jobtemplate"
)

func Example() {
	ctx, c := context.Background(), fake.NewCluster().Client()
	t, err := jobtemplate.Parse([]byte(`
apiVersion: slurm/v1
kind: JobTemplate
metadata: {name: render}
spec:
  runningEstimate: 20m
  parameters: [{name: SCENE}]
  tasks:
    - replicas: 100
      minAvailable: 1
      resources: {cpu: 2, memory: 1Gi}
      script: render "$SCENE" --frame "$TEMPLATE_REPLICA"
`))
	if err != nil {
		panic(err)
	}
	req, err := t.Instantiate(jobtemplate.Instance{Parameters: map[string]string{"SCENE": "city"}, WorkingDir: "/tmp"})
	if err != nil {
		panic(err)
	}
	if _, err := client.Jobs(c).Create(ctx, req); err != nil {
		panic(err)
	}
	jobs, err := t.Jobs(ctx, c)
	if err != nil {
		panic(err)
	}
	fmt.Println(*req.Job.Array, jobs.ByState)
	// Output: 0-99 map[PENDING:100]
}
