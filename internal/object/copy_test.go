package object

import (
	"reflect"
	"runtime"
	"testing"

	"github.com/slurmclient/slurm-client/types"
)

func TestCopyAllCopiesEachOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, n := range []int{0, 1, minShare, minShare + 1, 5*minShare + 3} {
		want := &types.V0044QosList{Items: make([]types.V0044Qos, n)}
		for i := range want.Items {
			want.Items[i].Id = new(int64(i))
		}
		got := &types.V0044QosList{}
		NewCopier(&types.V0044Qos{}).CopyAll(got, Objects(want))
		if !reflect.DeepEqual(got, want) || n > 0 && got.Items[n-1].Id == want.Items[n-1].Id {
			t.Errorf("%d objects were not copied", n)
		}
	}
}
