package v0044_test

import (
	stdjson "encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	json "github.com/goccy/go-json"

	api "github.com/slurmclient/slurm-client/api/v0044"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestParseTres(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "",
		"  cpu = 64 ,\r\n, MEM=512g,  ": "cpu:64 mem:524288",
		"mem=100,bb/datawarp=1T":        "mem:100 bb/datawarp:1048576",
		"mem=1.5GiB,gres/gpumem=80GB":   "mem:1536 gres/gpumem:81920",
		"mem=2048K,cpu=1k,fs/disk=1G":   "mem:2 cpu:1024 fs/disk:1073741824",
		"gres/gpu:H100=4,gres/gpu=010":  "gres/gpu:H100:4 gres/gpu:10",
		"license/a@db=-1,billing=0":     "license/a@db:-1 billing:0",
		"energy=9223372036854775807":    "energy:9223372036854775807",
	} {
		list := Must(api.ParseTres(text))(t)
		var got []string
		for _, tres := range list {
			got = append(got, fmt.Sprintf("%s:%d", tres.Key(), *tres.Count))
		}
		Equal(t, strings.Join(got, " "), want)
		Equal(t, list == nil, false)
	}
	for text, cause := range map[string]string{
		"cpu": "type=count", "=1": "type=count", "gpu:h100=4": "type/name", "gres/=1": "type/name",
		"cpu=": "a number", "cpu=-2": "a number", "cpu=1e3": "a number", "mem=1,5G": "type=count", "cpu=1;mem=2": "a number",
		"cpu=1.5": "whole number", "mem=512K": "whole number of MiB", "fs/disk=9000P": "63 bits", "cpu=1,CPU=2": "twice",
	} {
		if _, err := api.ParseTres(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("ParseTres(%q) = %v, want an error that says %q", text, err, cause)
		}
	}
}

func FuzzParseTres(f *testing.F) {
	f.Add("cpu=64,mem=512G,gres/gpu:h100=4")
	f.Add(" MEM=1.5t,,bb/x=-1")
	f.Fuzz(func(t *testing.T, text string) {
		if list, err := api.ParseTres(text); err == nil {
			Equal(t, Must(api.ParseTres(api.FormatTres(list)))(t), list)
		}
	})
}

func TestDurationsTellUnsetAndUnlimitedFromZero(t *testing.T) {
	for _, c := range []struct {
		limit api.V0044Uint32NoValStruct
		d     time.Duration
		ok    bool
	}{
		{api.V0044Uint32NoValStruct{}, 0, false},
		{api.Minutes(0), 0, true},
		{api.Minutes(time.Nanosecond), time.Minute, true},
		{api.Minutes(time.Hour), time.Hour, true},
		{api.Minutes(-time.Second), -time.Minute, true},
		{api.Minutes(api.Forever), api.Forever, true},
		{api.Uint32(int64(4_000_000_000)), api.Forever, true},
	} {
		d, ok := c.limit.Minutes()
		Equal(t, fmt.Sprint(d, ok), fmt.Sprint(c.d, c.ok))
	}
	Equal(t, api.Seconds(1500*time.Millisecond), api.Uint32(2))
}

func TestTime(t *testing.T) {
	for _, none := range []api.V0044Uint64NoValStruct{api.Time(time.Time{}), api.Uint64(0), api.UnlimitedUint64()} {
		if at, ok := none.Time(); ok || !at.IsZero() {
			t.Errorf("%v reads as %v", none, at)
		}
	}
	at, _ := api.Time(time.Unix(1_800_000_000, 5)).Time()
	Equal(t, at, time.Unix(1_800_000_000, 0))
}

func TestRequestsSendOnlyWhatIsSet(t *testing.T) {
	job := api.V0044JobDescMsg{Hold: new(false), Comment: new(""), Argv: []string{}, MemoryPerCpu: api.Uint64(0)}
	const want = `{"argv":[],"comment":"","hold":false,"memory_per_cpu":{"infinite":false,"number":0,"set":true}}`
	Equal(t, string(Must(json.Marshal(job))(t)), want)
	Equal(t, string(Must(stdjson.Marshal(job))(t)), want)
	Equal(t, string(Must(json.Marshal(api.V0044OpenapiSlurmdbdQosResp{Qos: api.V0044QosList{{}}}))(t)), `{"qos":[{}]}`)
}

func TestEveryOperationIsGenerated(t *testing.T) {
	operations := 0
	for method := range reflect.TypeFor[api.ClientInterface]().Methods() {
		if !strings.HasSuffix(method.Name, "WithBody") {
			operations++
		}
	}
	Equal(t, operations, 66)
}
