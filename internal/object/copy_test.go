package object

import (
	"reflect"
	"runtime"
	"testing"
	"unsafe"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func TestDetachSharesNoString(t *testing.T) {
	reply := "gpu, and the rest of a long reply"
	text := reply[:3]
	qos := &types.V0044Qos{V0044Qos: api.V0044Qos{Name: &text, Preempt: api.V0044Qos_Preempt{List: []string{text}}}}
	qos.Kind = text
	own := Detach(qos).(*types.V0044Qos)
	if !reflect.DeepEqual(own, qos) {
		t.Fatalf("got %v, want %v", own, qos)
	}
	for i, s := range []string{own.Kind, *own.Name, own.Preempt.List[0]} {
		if unsafe.StringData(s) == unsafe.StringData(reply) {
			t.Errorf("string %d points into the reply", i)
		}
	}
}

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
