package manifest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Error is one mistake in a manifest. It matches client.ErrInvalid. The
// functions of this package join one for each mistake, as errors.Join does.
type Error struct {
	// File is the path, or the name given to [Read]. It is empty for [Write].
	File string
	// Line and Document count from 1. They are 0 where they do not apply.
	Line, Document int
	// Field is the path from the top of the document, such as "items[2].flags[0]".
	Field string
	// Message says what is wrong.
	Message string
}

// Error returns one line, which starts with file:line as a compiler's does.
func (e *Error) Error() string {
	var parts []string
	if e.Line > 0 {
		parts = append(parts, e.File+":"+strconv.Itoa(e.Line))
	} else if e.File != "" {
		parts = append(parts, e.File)
	}
	if e.Document > 0 {
		parts = append(parts, fmt.Sprint("document ", e.Document))
	}
	if e.Field != "" {
		parts = append(parts, e.Field)
	}
	return strings.Join(append(parts, e.Message), ": ")
}

// Is reports whether target is client.ErrInvalid.
func (e *Error) Is(target error) bool { return target == slurmerr.ErrInvalid }
