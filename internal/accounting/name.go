// Package accounting holds slurmdbd's rules for names, limits and defaults.
// The verbs enforce them, and a plan checks them before its first write.
package accounting

import (
	"regexp"
	"strings"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	maxNameLength = 255

	// uniquePrefix is how much of a name the database's unique index covers.
	// Creating a name that shares this much with another overwrites the other.
	uniquePrefix = 42

	// ScratchPrefix starts the names of the client's own short-lived objects.
	ScratchPrefix = "slurm-client-scratch-"

	// ScratchAccount names the one scratch account.
	ScratchAccount = ScratchPrefix + "account"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
	typedName = regexp.MustCompile(`(?i)^([0-9][0-9.]*(e[+-]?[0-9]*)?|0x.*|inf|infinity|nan|null|true|false|yes|no|on|off|[yntf])$`)
)

// CheckName refuses a name for a new object if Slurm would later misread it.
func CheckName(name string) error {
	switch {
	case len(name) > maxNameLength:
		return slurmerr.Invalid("name", "is longer than %d characters, where Slurm would cut it", maxNameLength)
	case !plainName.MatchString(name):
		return slurmerr.Invalid("name", "%q may hold only ASCII letters, digits, '_', '.' and '-', and may not start with the last two", name)
	case typedName.MatchString(name):
		return slurmerr.Invalid("name", "Slurm would read %q as a number, a boolean or null", name)
	case IsScratch(name):
		return slurmerr.Invalid("name", "names that start with %q are reserved", ScratchPrefix)
	}
	return nil
}

// IsScratch reports whether name is reserved for a scratch object.
func IsScratch(name string) bool { return strings.HasPrefix(strings.ToLower(name), ScratchPrefix) }

// Addressable reports whether a look-up by path tells all about a name. Slurm
// reads a path segment as a typed value, "007" as 7, and "null" crashes it.
func Addressable(name string) bool {
	return len(name) < uniquePrefix && plainName.MatchString(name) && !typedName.MatchString(name)
}

// Slot returns what the database compares when it decides whether a new name is taken.
func Slot(name string) string { return strings.ToLower(name[:min(len(name), uniquePrefix)]) }
