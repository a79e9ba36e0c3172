package sbatch_test

import (
	"fmt"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/sbatch"
)

func Example() {
	req := api.V0044JobSubmitReq{
		Script: new("#!/bin/bash\n#SBATCH -p short --time=1-12\n#SBATCH --mem=4G --gres=gpu:h100:2\n./train\n"),
		Job:    api.V0044JobDescMsg{Partition: new("long")}, // the request wins
	}
	if err := sbatch.Merge(&req); err != nil {
		panic(err)
	}
	fmt.Println(*req.Job.Partition, req.Job.TimeLimit, req.Job.MemoryPerNode, *req.Job.TresPerNode)

	fmt.Println(sbatch.Merge(&api.V0044JobSubmitReq{Script: new("#!/bin/sh\n#SBATCH --memory=4G\n")}))
	// Output:
	// long 2160 4096 gres/gpu:h100:2
	// slurm: invalid: script: line 2: unknown option "--memory"
}
