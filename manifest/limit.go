package manifest

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

const unlimited = "unlimited"

// limits holds, for each type of limit, the check of its JSON.
var limits = map[reflect.Type]func(map[string]any) string{
	reflect.TypeFor[api.V0044Uint16NoValStruct]():  checkLimit[api.V0044Uint16NoValStruct],
	reflect.TypeFor[api.V0044Uint32NoValStruct]():  checkLimit[api.V0044Uint32NoValStruct],
	reflect.TypeFor[api.V0044Uint64NoValStruct]():  checkLimit[api.V0044Uint64NoValStruct],
	reflect.TypeFor[api.V0044Float64NoValStruct](): checkLimit[api.V0044Float64NoValStruct],
}

// limit reads a number, "unlimited", or Slurm's {set, infinite, number}.
func (d *decoder) limit(n *yaml.Node, t reflect.Type, path string) (limit map[string]any) {
	before := d.mistakes
	switch {
	case n.Kind == yaml.MappingNode:
		if d.is(n, yaml.MappingNode, path, "a limit") {
			limit = d.fields(d.entries(n, path), t, path)
		}
	case strings.EqualFold(n.Value, unlimited):
		d.is(n, yaml.ScalarNode, path, "a limit")
		limit = map[string]any{"infinite": true}
	default:
		limit = map[string]any{"set": true, "number": d.number(n, layoutOf(t).fields["number"].Type, path, " or "+unlimited)}
	}
	// Slurm itself reports a negative time.planned for a pending job, in a 64-bit limit.
	reported := t == reflect.TypeFor[api.V0044Uint64NoValStruct]() && n.Kind == yaml.MappingNode &&
		limit["set"] == true && limit["infinite"] != true && limit["number"] != nil
	if d.mistakes == before && !reported {
		if problem := limits[t](limit); problem != "" {
			d.fail(n, path, "%s", problem)
		}
	}
	return limit
}

func checkLimit[L any](limit map[string]any) string {
	const fix = "; write the bare number, or " + unlimited
	set, number := limit["set"], limit["number"]
	zero := number == int64(0) || number == 0.0
	switch {
	case limit["infinite"] == true:
	case set == true && number == nil:
		return "has set but no number, which Slurm would take for 0" + fix
	case number != nil && (set == nil || set == false && !zero):
		return "has a number without set, so Slurm would ignore it" + fix
	}
	var typed L
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(limit, &typed); err != nil {
		return err.Error()
	}
	problem := problemOf(&typed)
	if number == int64(-1) || number == -1.0 {
		problem += "; for no limit, write " + unlimited
	}
	return problem
}
