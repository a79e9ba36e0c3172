package sbatch_test

import (
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/sbatch"
)

// BenchmarkDirectives sets what Create spends on reading a script beside a whole
// Create on the fake, which has no network.
func BenchmarkDirectives(b *testing.B) {
	body := strings.Repeat("echo 'one of the forty lines of an ordinary script'\n", 40)
	for _, script := range [][2]string{{"none", ""}, {"five", "#SBATCH -J train -t 1:00:00\n#SBATCH -n2 -c2 --mem=1G\n"}} {
		req := api.V0044JobSubmitReq{Script: new("#!/bin/sh\n" + script[1] + body)}
		req.Job.CurrentWorkingDirectory, req.Job.Environment = new("/tmp"), []string{"PATH=/bin"}
		b.Run(script[0]+"/read", func(b *testing.B) {
			own := new(api.V0044JobSubmitReq)
			for b.Loop() {
				*own = req
				if sbatch.Merge(own) != nil || sbatch.Apply(own) != nil {
					b.Fatal("the script was refused")
				}
			}
		})
		b.Run(script[0]+"/create", func(b *testing.B) {
			jobs := client.Jobs(Fake(b).Client)
			for b.Loop() {
				Must(jobs.Create(b.Context(), req, client.SkipReadBack))(b)
			}
		})
	}
}
