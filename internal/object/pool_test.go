package object

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func TestKeepSharesNoStringWithTheReply(t *testing.T) {
	reply := "gpu, and the rest of a long reply"
	text := reply[:3]
	qos := &types.V0044Qos{V0044Qos: api.V0044Qos{Name: &text, Preempt: api.V0044Qos_Preempt{List: []string{text}}}}
	qos.Kind = text
	own := new(Pool).Keep(qos).(*types.V0044Qos)
	if !reflect.DeepEqual(own, qos) {
		t.Fatalf("got %v, want %v", own, qos)
	}
	for i, s := range []string{own.Kind, *own.Name, own.Preempt.List[0]} {
		if unsafe.StringData(s) == unsafe.StringData(reply) {
			t.Errorf("string %d points into the reply", i)
		}
	}
}

func TestKeepSharesEqualParts(t *testing.T) {
	var pool Pool
	qos := func(name string) *types.V0044Qos {
		return pool.Keep(&types.V0044Qos{V0044Qos: api.V0044Qos{Name: &name, Preempt: api.V0044Qos_Preempt{List: []string{"low"}}}}).(*types.V0044Qos)
	}
	if a, b := qos("a"), qos("b"); &a.Preempt.List[0] != &b.Preempt.List[0] {
		t.Error("equal lists are held twice")
	}
}

// Far more values than the pool has places, so that they collide.
func TestKeepChangesNoValue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	text := func() string { return fmt.Sprint(r.IntN(1 << r.IntN(16))) }
	var pool Pool
	var want, got []types.Object
	for range 5000 {
		qos := &types.V0044Qos{V0044Qos: api.V0044Qos{Name: new(text()), Id: new(r.Int64N(5000))}}
		qos.Preempt.List = [][]string{nil, {}, {text()}, {text(), text()}}[r.IntN(4)]
		qos.Flags = []api.V0044QosFlags{api.V0044QosFlags(text())}
		qos.Limits.Max.Tres.Total = api.MustParseTres("cpu=" + text())
		want, got = append(want, qos), append(got, pool.Keep(qos))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("got %v, want %v", got[i], want[i])
		}
	}
}
