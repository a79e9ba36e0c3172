package v0044_test

import (
	"fmt"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

func Example() {
	var qos api.V0044Qos
	qos.Limits.Max.WallClock.Per.Job = api.Minutes(48 * time.Hour)
	qos.Limits.Max.Jobs.Per.User = api.Unlimited()
	qos.Limits.Max.Tres.Per.User = api.MustParseTres("cpu=64,mem=0.5T,gres/gpu:h100=4")

	fmt.Println(qos.Limits.Max.WallClock.Per.Job.Minutes())
	fmt.Println(qos.Limits.Max.Jobs.Per.User, qos.Priority)
	fmt.Println(api.FormatTres(qos.Limits.Max.Tres.Per.User))
	// Output:
	// 48h0m0s true
	// unlimited unset
	// cpu=64,mem=512G,gres/gpu:h100=4
}
