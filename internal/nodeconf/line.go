package nodeconf

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// maxLine is far above any real node's line.
const maxLine = 1 << 16

// Line holds the settings of one NodeName line, by their keys in lower case.
type Line map[string]string

var (
	setting = regexp.MustCompile(`^([A-Za-z]+)[ \t]*=[ \t]*(?:"([^"]*)"|([^\s"#]+))(?:[ \t]+|$)`)
	word    = regexp.MustCompile(`^[A-Za-z]+$`)
	decimal = regexp.MustCompile(`^(0|[1-9][0-9]*)$`)

	synonyms = map[string]string{"feature": "features", "procs": "cpus"}
	// ranges holds the least and the most that each numeric setting can be.
	ranges = map[string][2]int64{
		"boards": count, "sockets": count, "socketsperboard": count, "corespersocket": count, "threadspercore": count, "cpus": count,
		"port": {1, math.MaxUint16}, "corespeccount": {0, math.MaxUint16 - 2}, "restrictedcorespergpu": {0, math.MaxUint16 - 2},
		"realmemory": {1, math.MaxInt64}, "memspeclimit": {0, math.MaxInt64}, "tmpdisk": {0, math.MaxUint32 - 2}, "weight": {0, math.MaxUint32 - 2},
	}
	count = [2]int64{1, math.MaxUint16 - 2}
)

func invalid(format string, args ...any) error { return slurmerr.Invalid("node_conf", format, args...) }

// Trim removes what a file adds around a line: a byte order mark, blanks and line ends.
func Trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")) }

// Parse reads a line strictly. Slurm lets a repeated key win over the first, and
// drops whatever follows text that is no setting, both without a word. Beside an
// error it returns the settings that came before it.
func Parse(text string) (Line, error) {
	text = Trim(text)
	switch {
	case len(text) > maxLine:
		return nil, invalid("is longer than %d bytes", maxLine)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
		return nil, invalid("must be one line, without control characters")
	case !strings.HasPrefix(strings.ToLower(text), "nodename"):
		return nil, invalid("must start with NodeName=")
	}
	line := Line{}
	for text != "" {
		m := setting.FindStringSubmatch(text)
		if m == nil {
			return line, invalid("want Key=value or Key=\"value\" at %.40q", text)
		}
		key := strings.ToLower(m[1])
		if usual, ok := synonyms[key]; ok {
			key = usual
		}
		if _, repeated := line[key]; repeated {
			return line, invalid("sets %s twice", m[1])
		}
		line[key], text = m[2]+m[3], text[len(m[0]):]
	}
	return line, nil
}

// Format returns the line for a node, with each value quoted so that it stays one value.
func Format(name string, settings map[string]string) (string, error) {
	var text strings.Builder
	for i, key := range append([]string{"NodeName"}, slices.Sorted(maps.Keys(settings))...) {
		value := name
		if i > 0 {
			value = settings[key]
		}
		if !word.MatchString(key) {
			return "", invalid("%.80q is not the name of a setting", key)
		}
		if strings.Contains(value, `"`) {
			return "", invalid("%s holds a double quote, which Slurm's configuration cannot escape", key)
		}
		text.WriteString(" " + key + `="` + value + `"`)
	}
	line, err := Parse(text.String())
	if err == nil {
		err = line.Check()
	}
	if err != nil {
		return "", err
	}
	return text.String()[1:], nil
}

// Name returns the node's name.
func (l Line) Name() string { return l["nodename"] }

// Number returns a numeric setting, or otherwise if the line lacks it.
func (l Line) Number(key string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(l[key], 10, 64); err == nil {
		return n
	}
	return otherwise
}

// SplitFeatures splits a comma-separated list. The result is never nil.
func SplitFeatures(s string) []string {
	return append([]string{}, strings.FieldsFunc(s, func(r rune) bool { return r == ',' })...)
}

// Check refuses a line that would not create exactly the one node that it seems to
// describe. slurmctld reads it with the code for slurm.conf, where some errors are fatal.
func (l Line) Check() error {
	if err := CheckName(l.Name()); err != nil {
		return err
	}
	if strings.EqualFold(l.Name(), "DEFAULT") {
		return slurmerr.Invalid("name", "%q is reserved by Slurm's configuration", l.Name())
	}
	if !slices.Contains([]string{"CLOUD", "FUTURE", "EXTERNAL"}, strings.ToUpper(l["state"])) {
		return invalid("State must be CLOUD, FUTURE or EXTERNAL")
	}
	for _, key := range slices.Sorted(maps.Keys(l)) {
		if err := l.checkValue(key); err != nil {
			return err
		}
	}
	return nil
}

func (l Line) checkValue(key string) error {
	if key == "nodeaddr" || key == "nodehostname" || key == "bcastaddr" {
		return CheckHost("node_conf."+key, l[key])
	}
	// Slurm reads 010 as 8.
	limits, numeric := ranges[key]
	if n := l.Number(key, -1); numeric && (!decimal.MatchString(l[key]) || n < limits[0] || n > limits[1]) {
		return invalid("%s must be a number from %d to %d, without a unit or a leading zero, not %.40q", key, limits[0], limits[1], l[key])
	}
	return nil
}
