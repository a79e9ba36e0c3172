package v0044

import json "github.com/goccy/go-json"

// CPUBinding is a partition's default binding of tasks, as the bits of Slurm's cpu_bind_type_t.
type CPUBinding int64

var bindingBits = map[string]CPUBinding{
	"VERBOSE": 0x1, "CPU_BIND_TO_THREADS": 0x2, "CPU_BIND_TO_CORES": 0x4, "CPU_BIND_TO_SOCKETS": 0x8,
	"CPU_BIND_TO_LDOMS": 0x10, "CPU_BIND_NONE": 0x20,
}

// UnmarshalJSON reads a number, or the list of names that v0.0.45 sends in its place.
func (b *CPUBinding) UnmarshalJSON(data []byte) error {
	var names []string
	if json.Unmarshal(data, &names) != nil {
		return json.Unmarshal(data, (*int64)(b))
	}
	*b = 0
	for _, name := range names {
		*b |= bindingBits[name]
	}
	return nil
}
