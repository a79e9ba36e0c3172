package object

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/slurmclient/slurm-client/types"
)

// scramble sets every field that v reaches, in place. It fills nil slices and pointers at random.
func scramble(r *rand.Rand, v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(r.Int64N(100))
	case kind == reflect.String:
		v.SetString(string(rune('a' + r.IntN(26))))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			scramble(r, field)
		}
	case kind == reflect.Pointer:
		if v.IsNil() && r.IntN(5) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
		}
		scramble(r, v.Elem())
	case kind == reflect.Slice:
		if n := r.IntN(5) - 1; v.IsNil() && n >= 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			scramble(r, v.Index(i))
		}
	}
}

// This fails if a new spec gives nodes, sockets or cores a field that copyJob leaves shared.
func TestCopyJobIsADeepCopy(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		src, dst := new(types.V0044Job), new(types.V0044Job)
		scramble(r, reflect.ValueOf(src).Elem())
		scramble(r, reflect.ValueOf(dst).Elem())
		want := src.DeepCopy()
		copyJob(dst, src)
		if dst.JobResources != nil {
			for _, node := range dst.JobResources.Nodes.Allocation {
				for _, socket := range node.Sockets {
					for _, core := range socket.Cores {
						_, _ = append(socket.Cores, core), append(core.Status, "grown")
					}
				}
			}
		}
		if !reflect.DeepEqual(dst, want) {
			t.Fatalf("got %v, want %v", dst, want)
		}
		if scramble(r, reflect.ValueOf(dst).Elem()); !reflect.DeepEqual(src, want) {
			t.Fatal("changing the copy changed the original")
		}
	}
}
