package unittest_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/examples/unittest"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/types"
)

func site() *fake.ClientBuilder {
	return fake.NewClientBuilder().WithObjects(
		&types.V0044Qos{V0044Qos: api.V0044Qos{Name: new("urgent")}},
		&types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 1, UserName: "alice"}},
		&types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 2, UserName: "alice"}},
		&types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 3, UserName: "bob"}},
	)
}

func Example() {
	fmt.Println(unittest.Promote(context.Background(), site().Build(), "alice", "urgent"))
	// Output: 2 <nil>
}

func TestARunningJobStays(t *testing.T) {
	cluster := fake.NewCluster()
	c := site().WithCluster(cluster).Build()
	if err := cluster.StartJob("1"); err != nil {
		t.Fatal(err)
	}
	if _, err := unittest.Promote(t.Context(), c, "alice", "urgent"); err != nil {
		t.Fatal(err)
	}
	moved, err := client.Jobs(c).List(t.Context(), client.MatchingFields{"qos": "urgent"})
	if err != nil || len(moved.Items) != 1 || moved.Items[0].JobId != 2 {
		t.Errorf("got %+v and the error %v, want only job 2", moved, err)
	}
}

func TestAFailedUpdateIsReported(t *testing.T) {
	c := site().WithInterceptorFuncs(interceptor.Funcs{
		Update: func(context.Context, client.Client, types.Object, any, ...client.UpdateOption) error {
			return client.ErrForbidden
		},
	}).Build()
	if moved, err := unittest.Promote(t.Context(), c, "alice", "urgent"); moved != 0 || !errors.Is(err, client.ErrForbidden) {
		t.Errorf("got %d and the error %v", moved, err)
	}
}
