package apply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/types"
)

// Plan is the writes that would make Slurm match the desired objects.
type Plan struct {
	// Steps are in the order in which Execute takes them.
	Steps []Step `json:"steps"`
	// Notes say where Slurm will still differ afterwards, because its REST API cannot get there.
	Notes []Note `json:"notes,omitempty"`

	client client.Client
}

// Action is what a step does to its object.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Step is one write.
type Step struct {
	Action Action          `json:"action"`
	Kind   string          `json:"kind"`
	Key    types.ObjectKey `json:"key"`
	// Changes lists the fields that differ from the object before the step, or from a new one's defaults.
	Changes []Change `json:"changes,omitempty"`
	// Interim marks a step that only clears the way for another. A later one supersedes it.
	Interim bool `json:"interim,omitempty"`
	// Done records that the step has been carried out.
	Done bool `json:"done"`
	// Error is why the last try failed.
	Error string `json:"error,omitempty"`

	// request names the object, and sets what changes.
	request types.Object
	cascade bool
	// need is what the client will ask of the API version.
	need apiversion.Need
}

// Change is one field of a step. Its values are written for people.
type Change struct {
	// Field is its JSON keys, joined by dots.
	Field string `json:"field"`
	Old   string `json:"old"`
	New   string `json:"new"`
}

// Note is one field that cannot become what is desired.
type Note struct {
	Kind  string          `json:"kind"`
	Key   types.ObjectKey `json:"key"`
	Field string          `json:"field"`
	// Message says what happens instead.
	Message string `json:"message"`
}

// Empty reports whether there is nothing to write. There may still be Notes.
func (p *Plan) Empty() bool { return len(p.Steps) == 0 }

// String lists each step with its fields, and then the notes.
func (p *Plan) String() string {
	var b strings.Builder
	if p.Empty() {
		b.WriteString("No changes.\n")
	}
	for _, step := range p.Steps {
		fmt.Fprintln(&b, step)
		for _, c := range step.Changes {
			if step.Action == Create {
				fmt.Fprintf(&b, "    %s: %s\n", c.Field, c.New)
			} else {
				fmt.Fprintf(&b, "    %s: %s -> %s\n", c.Field, c.Old, c.New)
			}
		}
	}
	for _, note := range p.Notes {
		fmt.Fprintf(&b, "note: %s %s: %s: %s\n", note.Kind, note.Key, note.Field, note.Message)
	}
	return b.String()
}

// String names the step on one line: "update Qos gpu".
func (s Step) String() string {
	text := fmt.Sprintf("%s %s %s", s.Action, s.Kind, s.Key)
	if s.Interim {
		text += " (interim)"
	}
	return text
}

func diff[T any](have, patch *T) []Change {
	var changes []Change
	for _, change := range field.Diff(have, patch) {
		changes = append(changes, Change{change.Path, change.Old, change.New})
	}
	return changes
}

// listText writes names as field.Diff does.
func listText(names []string) string {
	return "[" + strings.Join(slices.Sorted(slices.Values(names)), ", ") + "]"
}
