package capacity

import (
	"strings"
	"testing"
)

var badFeatures = map[string]string{
	"a&": "lacks a name", "|a": "lacks a name", "()": "lacks a name", "a&&b": "lacks a name", "a| b": "lacks a name",
	"a b": "unexpected", "a)": "unexpected", "a\n": "unexpected", "(a": `lacks a ")"`, "[a|b": `lacks a "]"`,
	"((a))": "inside a group", "([a])": "inside a group", "a*2": "count", "[a]&[b]": "more than one",
	"[a&b]": "inside brackets", "a|[b]": "inside brackets", strings.Repeat("a|", 3000) + "a": "longer",
}

func TestFeatures(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "a": true, "x": false, "a,b": true, "a&x": false, "x|b": true,
		"a|b&x": false, "a|(b&x)": true, "x&a|b": true, "a&[x|(a&b)]": true,
	} {
		if f, err := parseFeatures(text); err != nil || f.match([]string{"a", "b"}) != want {
			t.Errorf("%q: got %v, want %v; %v", text, !want, want, err)
		}
	}
	for text, want := range badFeatures {
		if _, err := parseFeatures(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzFeatures(f *testing.F) {
	f.Add("a&[b|(c&d)]")
	for text := range badFeatures {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseFeatures(text)
		if err != nil || text == "" {
			return
		}
		names, known := strings.FieldsFunc(text, endsFeature), map[string]bool{}
		for _, name := range names {
			known[name] = true
		}
		if !parsed.match(names) || parsed.match(nil) || parsed.unknown(known) != "" || parsed.unknown(nil) != names[0] {
			t.Fatalf("%q reads as %+v", text, parsed)
		}
	})
}
