package hostlist

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Expand returns the names that a hostlist stands for, in Slurm's order. Entries are separated by
// commas or white space, so a file with a name on each line is a hostlist too. An empty list has
// no names. A list past the limits is refused before any name is built.
func Expand(list string) ([]string, error) {
	var patterns []pattern
	total := 0
	for entry := range entries(strings.TrimPrefix(list, "\uFEFF")) {
		p, err := parsePattern(entry)
		if total += p.count; err == nil && total > MaxNames {
			err = errTooMany
		}
		if err != nil {
			return nil, fmt.Errorf("hostlist %.80q: %w", entry, err)
		}
		patterns = append(patterns, p)
	}
	if total == 0 {
		return nil, nil
	}
	names := make([]string, 0, total)
	for _, p := range patterns {
		names = p.appendNames(names)
	}
	return names, nil
}

// entries splits a list at the separators that are outside brackets.
func entries(list string) iter.Seq[string] {
	inside := false
	return strings.FieldsFuncSeq(list, func(r rune) bool {
		inside = r == '[' || inside && r != ']'
		return !inside && isSeparator(r)
	})
}

// A pattern is one entry: any number of groups, then plain text.
type pattern struct {
	groups []group
	suffix string
	count  int
}

// A group is plain text and the brackets after it.
type group struct {
	prefix string
	spans  []span
	count  int // of numbers
	digits int // of the longest number
}

// A span is the numbers from first to last, each padded with zeros to width.
type span struct {
	first, last uint64
	width       int
}

func parsePattern(entry string) (pattern, error) {
	p, length := pattern{count: 1}, 0
	for {
		text, rest, found := strings.Cut(entry, "[")
		if length += len(text); length > MaxNameLength {
			return p, errTooLong
		}
		if err := checkText(text); err != nil || !found {
			p.suffix = text
			return p, err
		}
		var numbers string
		if numbers, entry, found = strings.Cut(rest, "]"); !found {
			return p, errors.New("missing ']'")
		}
		g, err := parseGroup(text, numbers)
		if err != nil {
			return p, err
		}
		if g.count > MaxNames/p.count {
			return p, errTooMany
		}
		p.groups, p.count, length = append(p.groups, g), p.count*g.count, length+g.digits
	}
}

func parseGroup(prefix, numbers string) (group, error) {
	g := group{prefix: prefix}
	for text := range strings.SplitSeq(numbers, ",") {
		s, err := parseSpan(text)
		if err != nil {
			return g, err
		}
		if s.last-s.first >= uint64(MaxNames-g.count) {
			return g, errTooMany
		}
		g.spans = append(g.spans, s)
		g.count += int(s.last-s.first) + 1
		g.digits = max(g.digits, s.width, len(strconv.FormatUint(s.last, 10)))
	}
	return g, nil
}

// parseSpan reads 7 or 07-12. As in Slurm, the first number alone decides the padding.
func parseSpan(text string) (span, error) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, errFirst := parseNumber(from)
	last, errLast := parseNumber(to)
	if errFirst != nil || errLast != nil {
		return span{}, fmt.Errorf("%.40q is neither a number below 2^63 nor a range of them", text)
	}
	if first > last {
		return span{}, fmt.Errorf("the range %.40q runs backwards", text)
	}
	return span{first, last, len(from)}, nil
}

func parseNumber(digits string) (uint64, error) { return strconv.ParseUint(digits, 10, 63) }

func (s span) format(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	return strings.Repeat("0", max(0, s.width-len(digits))) + digits
}

// parts returns the group's text followed by each of its numbers.
func (g group) parts() []string {
	parts := make([]string, 0, g.count)
	for _, s := range g.spans {
		for n := s.first; n <= s.last; n++ {
			parts = append(parts, g.prefix+s.format(n))
		}
	}
	return parts
}

// appendNames follows Slurm's order: the last brackets vary fastest, then the first, the second
// and so on.
func (p pattern) appendNames(names []string) []string {
	if len(p.groups) == 0 {
		return append(names, p.suffix)
	}
	parts := make([][]string, len(p.groups))
	for i, g := range p.groups {
		parts[i] = g.parts()
	}
	outer, inner := parts[:len(parts)-1], parts[len(parts)-1]
	for i := range p.count / len(inner) {
		var head strings.Builder
		for _, choices := range outer {
			head.WriteString(choices[i%len(choices)])
			i /= len(choices)
		}
		for _, part := range inner {
			names = append(names, head.String()+part+p.suffix)
		}
	}
	return names
}
