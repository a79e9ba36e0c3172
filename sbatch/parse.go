package sbatch

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// component is what a script asks for one job, or one part of a heterogeneous job.
type component struct {
	desc
	now time.Time
	// given holds the last directive of each option, by its long name.
	given map[string]directive
}

// directive is one option with its value.
type directive struct {
	*option
	value string
	// bare says that there was no value, not even an empty one.
	bare bool
	line int
}

func (d directive) errorf(format string, args ...any) error {
	text := "--" + d.name
	if !d.bare {
		text += "=" + d.value
	}
	return errorAt(d.line, "%.100q: %s", text, fmt.Sprintf(format, args...))
}

func (c *component) has(name string) bool     { return c.given[name].option != nil }
func (c *component) value(name string) string { return c.given[name].value }

// parse returns the components of a script, at least atLeast of them, or nil if it has no directives.
func parse(script string, atLeast int, now time.Time) ([]*component, error) {
	if err := checkRunnable(script); err != nil {
		return nil, err
	}
	groups, err := scan(script)
	switch {
	case err != nil:
		return nil, err
	case groups == nil:
		return nil, checkForeign(script)
	case !strings.HasPrefix(script, "#!"):
		return nil, errorAt(1, "a batch script starts with #! and its interpreter, as in #!/bin/bash")
	}
	groups = append(groups, make([][]word, max(atLeast-len(groups), 0))...)
	components := make([]*component, len(groups))
	var inherited []directive
	for i, words := range groups {
		own, err := getopt(words)
		if err != nil {
			return nil, err
		}
		list := append(inherited, own...) //nolint:gocritic // inherited is replaced below
		if components[i], err = build(list, now); err != nil {
			return nil, err
		}
		inherited = slices.DeleteFunc(list, func(d directive) bool { return !d.inherit || components[i].given[d.name] != d })
		inherited = slices.Compact(inherited)
	}
	if !components[0].has("ignore-pbs") {
		err = checkForeign(script)
	}
	return components, err
}

func build(list []directive, now time.Time) (*component, error) {
	c := &component{now: now, given: map[string]directive{}}
	for _, d := range list {
		c.given[d.name] = d
		if d.set == nil {
			continue
		}
		if err := d.set(c, d); err != nil {
			return nil, d.errorf("%v", err)
		}
	}
	return c, c.combine()
}

// getopt reads words as getopt_long does.
func getopt(words []word) ([]directive, error) {
	var list []directive
	for len(words) > 0 {
		w := words[0]
		words = words[1:]
		found, err := readWord(w)
		if err != nil {
			return nil, errorAt(w.line, "%v", err)
		}
		if last := &found[len(found)-1]; last.bare && last.arg == required {
			if len(words) == 0 {
				return nil, last.errorf("needs a value")
			}
			last.value, last.bare, words = words[0].text, false, words[1:]
		}
		list = append(list, found...)
	}
	return list, nil
}

// readWord reads a long option, or a run of short ones such as -Hn4.
func readWord(w word) ([]directive, error) {
	if long, ok := strings.CutPrefix(w.text, "--"); ok && long != "" {
		name, value, hasValue := strings.Cut(long, "=")
		opt, err := longOption(name)
		if err == nil && hasValue && opt.arg == none {
			err = fmt.Errorf("--%s takes no value", opt.name)
		}
		return []directive{{opt, value, !hasValue, w.line}}, err
	}
	letters, ok := strings.CutPrefix(w.text, "-")
	if !ok || letters == "" || letters == "-" {
		return nil, fmt.Errorf("%.100q is not an option; quote a value that has spaces, and start a comment with #", w.text)
	}
	var list []directive
	for i, letter := range letters {
		at := slices.IndexFunc(options, func(o option) bool { return o.short == letter && letter != 0 })
		if at < 0 {
			return nil, fmt.Errorf("unknown option %q", "-"+string(letter))
		}
		if opt, rest := &options[at], letters[i+1:]; opt.arg != none {
			return append(list, directive{opt, rest, rest == "", w.line}), nil
		}
		list = append(list, directive{&options[at], "", true, w.line})
	}
	return list, nil
}

// longOption finds an option by one of its names, or by a start that no other has.
func longOption(name string) (*option, error) {
	var found *option
	var names []string
	for i := range options {
		switch opt := &options[i]; {
		case name == "":
		case opt.name == name || opt.alias == name:
			return opt, nil
		case strings.HasPrefix(opt.name, name) || strings.HasPrefix(opt.alias, name):
			found, names = opt, append(names, "--"+opt.name)
		}
	}
	switch len(names) {
	case 0:
		return nil, fmt.Errorf("unknown option %.100q", "--"+name)
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("--%s could be any of %s", name, strings.Join(names, ", "))
}
