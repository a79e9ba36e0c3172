package object

import (
	"reflect"
	"runtime"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/slurmclient/slurm-client/types"
)

// Copier deep-copies objects of one kind straight into their destination.
type Copier struct{ deepCopyInto reflect.Value }

// NewCopier returns the Copier for obj's kind.
func NewCopier(obj types.Object) Copier {
	method, _ := reflect.TypeOf(obj).MethodByName("DeepCopyInto")
	return Copier{method.Func}
}

// Copy makes dst a copy of src.
func (c Copier) Copy(dst, src types.Object) {
	c.deepCopyInto.Call([]reflect.Value{reflect.ValueOf(src), reflect.ValueOf(dst)})
}

// CopyAll gives list new items that are copies of objects.
func (c Copier) CopyAll(list types.ObjectList, objects []types.Object) {
	ptr, err := meta.GetItemsPtr(list)
	utilruntime.Must(err)
	items := reflect.ValueOf(ptr).Elem()
	items.Set(reflect.MakeSlice(items.Type(), len(objects), len(objects)))
	copyRange := func(from, to int) {
		for i := from; i < to; i++ {
			c.Copy(items.Index(i).Addr().Interface().(types.Object), objects[i])
		}
	}
	// Most of the time goes into waiting for memory, which several cores can do at once.
	share := max(len(objects)/runtime.GOMAXPROCS(0)+1, minShare)
	var helpers sync.WaitGroup
	for from := share; from < len(objects); from += share {
		helpers.Go(func() { copyRange(from, min(from+share, len(objects))) })
	}
	copyRange(0, min(share, len(objects)))
	helpers.Wait()
}

// minShare is the fewest objects that are worth a goroutine.
const minShare = 1000

// Detach returns a copy of obj that is fit to keep. Decoded strings point into
// their reply, so a plain copy of one job would keep a whole list of jobs alive.
func Detach(obj types.Object) types.Object {
	own := obj.DeepCopyObject().(types.Object)
	cloneStrings(reflect.ValueOf(own))
	return own
}

func cloneStrings(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(strings.Clone(v.String()))
	case reflect.Pointer:
		cloneStrings(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			cloneStrings(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Field(i); f.CanSet() {
				cloneStrings(f)
			}
		}
	}
}
