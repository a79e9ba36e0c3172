package manifest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/manifest"
	"github.com/slurmclient/slurm-client/types"
)

func write(t testing.TB, objects ...types.Object) string {
	t.Helper()
	var out strings.Builder
	OK(t, manifest.Write(&out, objects...))
	return out.String()
}

func TestWriteIsStable(t *testing.T) {
	Equal(t, write(t, Must(read(sample(t, "v0044.yaml")))(t)...), sample(t, "written.yaml"))
}

func TestWriteLeavesOutTresIDs(t *testing.T) {
	q := &types.V0044Qos{}
	q.Limits.Max.Tres.Total = api.V0044TresList{{Type: new("mem"), Name: new(""), Id: new(int64(2)), Count: new(int64(2048))}}
	before := q.DeepCopy()
	Equal(t, write(t, q), qos+"limits:\n  max:\n    tres:\n      total: mem=2G\n")
	Equal(t, q, before)
}

func TestANegativeTimeFromSlurmReadsBack(t *testing.T) {
	record := &types.V0044JobRecord{}
	object.Stamp(record, "JobRecord")
	record.Time.Planned = api.Uint64(-3600)
	Equal(t, Must(read(write(t, record)))(t), []types.Object{record})
}

func TestWriteRefusesWhatWouldNotReadBack(t *testing.T) {
	bad := &types.V0044Qos{}
	bad.Name, bad.Flags = new("caf\xe9"), []api.V0044QosFlags{"FAST"}
	bad.Priority.Number, bad.UsageFactor = 7, api.Float64(math.NaN())
	var out strings.Builder
	err := manifest.Write(&out, &types.V0044Qos{}, bad, (*types.V0044Qos)(nil), nil)
	for _, want := range []string{"2: name: is not valid UTF-8", "2: flags[0]", "2: priority", "2: usage_factor", "document 3", "document 4"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("no %q in\n%v", want, err)
		}
	}
	Equal(t, out.String(), "")
}

var awkward = []string{
	"", " ", "a", "007", "no", "N", "null", "Null", "~", "1e3", "1:30", ".inf", "2024-01-02", "<<", "=", "a: b", "a:", "a #b", "#", "- ", "---", "...",
	"\n", "\r\n", "\t", "'", `"`, `\`, "a,b", "[", "}", "*a", "&a", "!a", "|", "%", "@", "é", "😀", "\u0085", "\u2028", "\ufeff", "\x7f", "\x1b",
	"unlimited", strings.Repeat("long ", 40),
}

// fill sets a random half of what is below v.
func fill(r *rand.Rand, v reflect.Value) {
	switch {
	case strings.HasSuffix(v.Type().Name(), "NoValStruct"):
		v.FieldByName("Set").SetBool(r.IntN(4) > 0)
		v.FieldByName("Infinite").SetBool(r.IntN(4) == 0)
		if number := v.FieldByName("Number"); v.FieldByName("Set").Bool() && !v.FieldByName("Infinite").Bool() {
			number.Set(reflect.ValueOf(r.Float64() * math.Pow10(r.IntN(12)-7)).Convert(number.Type()))
		}
	case v.Type() == reflect.TypeFor[api.V0044TresList]() && r.IntN(4) > 0:
		v.Set(reflect.ValueOf(api.MustParseTres(fmt.Sprintf("cpu=-1,mem=%d,gres/gpu:a100=%d", r.IntN(4)<<r.IntN(40), r.Int64()))))
	case v.Kind() == reflect.Struct:
		for f, value := range v.Fields() {
			if isTresID := v.Type() == reflect.TypeFor[api.V0044Tres]() && f.Name == "Id"; !isTresID && (f.Anonymous || r.IntN(2) == 0) {
				fill(r, value)
			}
		}
		if tres, ok := reflect.TypeAssert[*api.V0044Tres](v.Addr()); ok && tres.Name != nil && *tres.Name == "" {
			tres.Name = nil
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		for range r.IntN(3) {
			item := reflect.New(v.Type().Elem()).Elem()
			if fill(r, item); !isEnum(item) || !item.IsZero() {
				v.Set(reflect.Append(v, item))
			}
		}
	case isEnum(v):
		for _, s := range []string{"DELETED", "NO_DECAY", "REQUEUE", "Operator", "RUNNING", "IDLE", "UP", "MAINT"} {
			if reflect.ValueOf(s).Convert(v.Type()).Interface().(enum).Valid() {
				v.SetString(s)
			}
		}
	case v.Kind() == reflect.String:
		for range 1 + r.IntN(3) {
			v.SetString(v.String() + awkward[r.IntN(len(awkward))])
		}
	case v.Kind() == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case v.Kind() == reflect.Float64:
		v.SetFloat(r.NormFloat64() * math.Pow10(r.IntN(60)-30))
	default:
		v.SetInt(int64(r.Uint64()) >> r.IntN(64))
	}
}

type enum interface{ Valid() bool }

func isEnum(v reflect.Value) bool { return v.Type().Implements(reflect.TypeFor[enum]()) }

func TestEveryKindReadsBackEqual(t *testing.T) {
	kinds := object.Scheme.KnownTypes(types.GroupVersion)
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		var objects []types.Object
		for _, kind := range slices.Sorted(maps.Keys(kinds)) {
			if obj, ok := reflect.TypeAssert[types.Object](reflect.New(kinds[kind])); ok {
				fill(r, reflect.ValueOf(obj).Elem())
				object.Stamp(obj, kind)
				objects = append(objects, obj)
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			Equal(t, Must(read(write(t, objects...)))(t), objects)
			Equal(t, Must(read(string(Must(json.Marshal(objects))(t))))(t), objects)
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"v0044.yaml", "v0044.json"} {
		for doc := range strings.SplitSeq(sample(f, name), "---\n") {
			f.Add(doc)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := read(text)
		if err != nil {
			if objects != nil || !errors.Is(err, client.ErrInvalid) {
				t.Fatalf("%d objects and %v", len(objects), err)
			}
			return
		}
		written := write(t, objects...)
		Equal(t, write(t, Must(read(written))(t)...), written)
	})
}

func FuzzText(f *testing.F) {
	for _, s := range awkward {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\x00", "?")
		q := &types.V0044Qos{}
		object.Stamp(q, "Qos")
		q.Name, q.Preempt.List = &s, []string{s}
		Equal(t, Must(read(write(t, q)))(t), []types.Object{q})
	})
}
