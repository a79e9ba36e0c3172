package object

import (
	"reflect"
	"runtime"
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
	if job, ok := src.(*types.V0044Job); ok {
		copyJob(dst.(*types.V0044Job), job)
		return
	}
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
