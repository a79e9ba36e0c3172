package object

import (
	"reflect"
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
