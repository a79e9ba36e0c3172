package jobdesc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Tres is one entry of a field such as tres_per_node: "gres/gpu:h100:2", "gres/gpu=2", "cpu=4".
type Tres struct {
	// Name is "cpu", "gres/gpu" or the like, without the model.
	Name  string
	Model string
	Count int64
}

// GPU is the Name of a GPU.
const GPU = "gres/gpu"

var tresCount = regexp.MustCompile(`[:=]\s*\+?([0-9]+)(?i:([KMGTP])(?:i?B)?)?$`)

// ParseTres reads one entry. One without a count stands for 1.
func ParseTres(entry string) Tres {
	t := Tres{Count: 1}
	if m := tresCount.FindStringSubmatch(entry); m != nil {
		entry = strings.TrimSuffix(entry, m[0])
		t.Count, _ = strconv.ParseInt(m[1], 10, 64) // the largest int64 if out of range
		if m[2] != "" {
			t.Count = Mul(t.Count, 1<<(10*(1+strings.Index("KMGTP", strings.ToUpper(m[2])))))
		}
	}
	t.Name, t.Model, _ = strings.Cut(Modern(entry), ":")
	t.Name = strings.ToLower(t.Name)
	return t
}

// Modern turns the older "gres:gpu" into "gres/gpu".
func Modern(entry string) string {
	for _, kind := range []string{"gres", "license"} {
		if rest, ok := strings.CutPrefix(entry, kind+":"); ok {
			return kind + "/" + rest
		}
	}
	return entry
}

// Entries splits a list of TRES.
func Entries(list *string) []string {
	return strings.FieldsFunc(Value(list), func(r rune) bool { return r == ',' || r == ';' })
}

// Count adds up the entries of list that have the name, whatever their model.
func Count(list *string, name string) (n int64) {
	for _, entry := range Entries(list) {
		if t := ParseTres(entry); t.is(name) {
			n = Add(n, t.Count)
		}
	}
	return n
}

// Join makes a list of the entries that are not empty, or nil.
func Join(entries ...string) *string {
	if entries = slices.DeleteFunc(entries, func(s string) bool { return s == "" }); len(entries) == 0 {
		return nil
	}
	return new(strings.Join(entries, ","))
}

// Without returns list without the entries that have the name.
func Without(list *string, name string) *string {
	return Join(slices.DeleteFunc(Entries(list), func(entry string) bool { return ParseTres(entry).is(name) })...)
}

func (t Tres) is(name string) bool { return t.Name == name || "gres/"+t.Name == name }

// String returns the entry as tres_per_task has it: "gres/gpu:h100=2".
func (t Tres) String() string {
	return strings.TrimSuffix(t.Name+":"+t.Model, ":") + "=" + strconv.FormatInt(t.Count, 10)
}
