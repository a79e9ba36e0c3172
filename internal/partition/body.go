package partition

import (
	"strings"

	json "github.com/goccy/go-json"

	"github.com/slurmclient/slurm-client/internal/field"
)

const flagPrefix = "flags."

// Flags returns the flags that a patch sets, and as X_CLEAR those that it clears.
func Flags(patch *request) (flags []string) {
	for _, flag := range field.All[*bool](patch) {
		if name := strings.TrimPrefix(flag.Path, flagPrefix); *flag.Value != nil && **flag.Value {
			flags = append(flags, name)
		} else if *flag.Value != nil {
			flags = append(flags, name+"_CLEAR")
		}
	}
	return flags
}

// Body returns what to post for a patch, with each field at the path in its tag.
func Body(name string, patch *request) (map[string]any, error) {
	var flat map[string]json.RawMessage
	data, err := json.Marshal(patch)
	if err == nil {
		err = json.Unmarshal(data, &flat)
	}
	desc, groups := map[string]any{"name": name}, map[string]map[string]any{}
	for path, value := range flat {
		switch group, key, nested := strings.Cut(path, "."); {
		case !nested:
			desc[path] = value
		case strings.HasPrefix(path, flagPrefix):
			desc[group] = Flags(patch)
		default:
			if groups[group] == nil {
				groups[group] = map[string]any{}
			}
			groups[group][key], desc[group] = value, groups[group]
		}
	}
	return map[string]any{"partitions": []any{desc}}, err
}
