package field

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode/utf8"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Validate refuses what Slurm misreads in any request: an unknown enum value,
// a limit that is out of range or lacks Set, and text that would not arrive whole.
func Validate[T any](req *T) error {
	if path, problem := check(reflect.ValueOf(req).Elem()); problem != "" {
		return slurmerr.Invalid(strings.TrimPrefix(path, "."), "%s", problem)
	}
	return nil
}

func check(v reflect.Value) (path, problem string) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return "", checkText(v)
	case kind == reflect.Pointer && !v.IsNil():
		return check(v.Elem())
	case kind == reflect.Slice:
		for i := range v.Len() {
			if path, problem := check(v.Index(i)); problem != "" {
				return fmt.Sprintf("[%d]%s", i, path), problem
			}
		}
	case kind == reflect.Struct && isLimit(v.Type()):
		return "", checkLimit(v)
	case kind == reflect.Struct:
		for _, l := range leavesOf(v.Type()) {
			if path, problem := check(v.FieldByIndex(l.index)); problem != "" {
				return "." + l.path + path, problem
			}
		}
	}
	return "", ""
}

func checkText(v reflect.Value) string {
	switch s := v.String(); {
	case strings.IndexByte(s, 0) >= 0:
		return "holds a NUL byte, where Slurm would cut it"
	case !utf8.ValidString(s):
		return "is not valid UTF-8, so JSON cannot carry it"
	}
	// Slurm drops an unknown value, reports an error and still runs the request.
	if enum, ok := reflect.TypeAssert[interface{ Valid() bool }](v); ok && !enum.Valid() {
		return fmt.Sprintf("%.80q is not a %s", v.String(), v.Type().Name())
	}
	return ""
}

func checkLimit(v reflect.Value) string {
	// The two largest values of each size are Slurm's "unset" and "unlimited".
	switch l := v.Addr().Interface().(type) {
	case *api.V0044Uint16NoValStruct:
		return checkNumber(l.Set, l.Infinite, l.Number, math.MaxUint16-2)
	case *api.V0044Uint32NoValStruct:
		return checkNumber(l.Set, l.Infinite, l.Number, math.MaxUint32-2)
	case *api.V0044Uint64NoValStruct:
		return checkNumber(l.Set, l.Infinite, l.Number, math.MaxInt64)
	case *api.V0044Float64NoValStruct:
		if l.Number >= math.MaxUint32-1 && l.Number < math.MaxUint32+1 {
			return fmt.Sprintf("Slurm takes %.0f for unset or unlimited", l.Number)
		}
		return checkNumber(l.Set, l.Infinite, l.Number, math.MaxFloat64)
	}
	return ""
}

func checkNumber[N int64 | float64](set, infinite bool, n, most N) string {
	switch {
	case n == 0:
		return ""
	case infinite:
		return fmt.Sprintf("is both unlimited and %v", n)
	case !set:
		return fmt.Sprintf("has the number %v but not Set, so Slurm would ignore it; use a constructor such as api.Uint32", n)
	case n > 0 && n <= most:
		return ""
	}
	return fmt.Sprintf("%v is outside 0 to %v", n, most)
}
