package capacity_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/capacity"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/resources"
	"github.com/slurmclient/slurm-client/types"
)

func sized(cpus, mib, gpus int64) resources.Requirements {
	count := func(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.BinarySI) }
	return resources.Requirements{CPU: count(cpus), Memory: count(mib << 20), GPU: count(gpus)}
}

func nodeOf(n api.V0044Node) *types.V0044Node { return &types.V0044Node{V0044Node: n} }

func jobOf(id int64, state api.V0044JobInfoJobState, j api.V0044JobInfo) *types.V0044Job {
	j.JobId, j.JobState = id, []api.V0044JobInfoJobState{state}
	return &types.V0044Job{V0044JobInfo: j}
}

func load(t testing.TB, cfg capacity.Config, objects ...types.Object) *capacity.Snapshot {
	t.Helper()
	e := Fake(t)
	OK(t, e.Fake.Add(objects...))
	return Must(capacity.Load(t.Context(), e.Client, cfg))(t)
}

// verdict returns "fits in" the partition, or the reason and the message.
func verdict(t *testing.T, s *capacity.Snapshot, r capacity.Request, node string) string {
	t.Helper()
	fit := Must(s.Fit(r))(t)
	for _, c := range fit.Candidates {
		if c.Node == node {
			return "fits in " + c.Partition
		}
	}
	for _, no := range fit.Rejections {
		if no.Node == node {
			return string(no.Reason) + ": " + no.Message()
		}
	}
	return "absent"
}
