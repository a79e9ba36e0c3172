package reservation

import "regexp"

var (
	typedName = regexp.MustCompile(`(?i)^([\s\v]*[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|0x[\da-f.]+(p[+-]?\d+)?|inf|infinity|nan(\(\w*\))?)` +
		`|null|~(?s:.*)|true|false|yes|no|on|off|[yntf]|\.{0,2})$`)
	// These are typed too, but print as they were written.
	stableName = regexp.MustCompile(`^(0|[1-9]\d{0,17}|true|false)$`)
)

// Addressable reports whether a name survives a path. Slurm reads a segment as
// a typed value, so that DELETE of "007" deletes "7", and of "t" deletes "true".
func Addressable(name string) bool {
	return !typedName.MatchString(name) || stableName.MatchString(name)
}
