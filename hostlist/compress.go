package hostlist

import (
	"errors"
	"fmt"
	"strings"
)

// maxSpan is the most numbers that Slurm reads from one range.
const maxSpan = 1 << 16

// Compress returns a hostlist that [Expand] turns back into exactly these names. Like Slurm, it
// joins neighbours that differ only in their final number, so sort the names for a shorter list.
// A name that is empty, or holds a comma, bracket, brace or white space, is an error.
func Compress(names []string) (string, error) {
	if len(names) > MaxNames {
		return "", fmt.Errorf("hostlist: %w", errTooMany)
	}
	var groups []group
	for _, name := range names {
		if err := checkName(name); err != nil {
			return "", fmt.Errorf("hostlist: name %.80q: %w", name, err)
		}
		groups = addName(groups, name)
	}
	var list strings.Builder
	for i, g := range groups {
		if i > 0 {
			list.WriteByte(',')
		}
		g.writeTo(&list)
	}
	return list.String(), nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("is empty")
	case len(name) > MaxNameLength:
		return errTooLong
	}
	return checkText(name)
}

// addName extends the last group if it can. A name without a final number is a group with no spans.
func addName(groups []group, name string) []group {
	prefix := strings.TrimRight(name, "0123456789")
	digits := name[len(prefix):]
	n, err := parseNumber(digits)
	if err != nil {
		return append(groups, group{prefix: name})
	}
	if last := len(groups) - 1; last < 0 || groups[last].prefix != prefix || groups[last].count == 0 {
		groups = append(groups, group{prefix: prefix})
	}
	groups[len(groups)-1].add(n, digits)
	return groups
}

func (g *group) add(n uint64, digits string) {
	if g.count++; g.count > 1 {
		s := &g.spans[len(g.spans)-1]
		if n == s.last+1 && n-s.first < maxSpan && s.format(n) == digits {
			s.last = n
			return
		}
	}
	g.spans = append(g.spans, span{n, n, len(digits)})
}

func (g group) writeTo(list *strings.Builder) {
	list.WriteString(g.prefix)
	if g.count > 1 {
		list.WriteByte('[')
	}
	for i, s := range g.spans {
		if i > 0 {
			list.WriteByte(',')
		}
		list.WriteString(s.format(s.first))
		if s.last > s.first {
			list.WriteString("-" + s.format(s.last))
		}
	}
	if g.count > 1 {
		list.WriteByte(']')
	}
}
