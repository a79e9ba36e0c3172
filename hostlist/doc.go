// Package hostlist expands and compresses Slurm's notation for many node names, such as
// gpu[001-128],rack[0-1]_b[2,3].
//
// Order, repeated names and zero padding are kept in both directions, and the results are those of
// "scontrol show hostnames" and "scontrol show hostlist". Input that Slurm would have to guess at,
// such as n[1-] or n1], is an error here.
package hostlist

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// The limits of one hostlist. Slurm itself manages far fewer nodes, with far shorter names.
const (
	// MaxNames is the most names that a hostlist may stand for.
	MaxNames = 1 << 20
	// MaxNameLength is the longest name, in bytes.
	MaxNameLength = 255
)

// ErrTooLarge matches the error for a hostlist past [MaxNames] or [MaxNameLength].
var ErrTooLarge = errors.New("too large")

var (
	errTooMany = fmt.Errorf("%w: more than %d names", ErrTooLarge, MaxNames)
	errTooLong = fmt.Errorf("%w: a name is longer than %d bytes", ErrTooLarge, MaxNameLength)
)

func isSeparator(r rune) bool { return r == ',' || unicode.IsSpace(r) }

// checkText refuses what cannot be part of a name. Slurm reads braces as a function, such as
// feature{gpu}, which only the controller can expand.
func checkText(text string) error {
	for _, r := range text {
		if isSeparator(r) || unicode.IsControl(r) || r == '\uFEFF' || strings.ContainsRune("[]{}", r) {
			return fmt.Errorf("unexpected %q", r)
		}
	}
	return nil
}
