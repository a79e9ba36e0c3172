package hostlist_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/hostlist"
)

// Apart from the last three, these are the answers of "scontrol show hostnames".
var expansions = map[string]string{
	"":                   "",
	"a,,b c":             "a b c",
	"[1-3]":              "1 2 3",
	"n[01-3]":            "n01 n02 n03",
	"n[9-011]":           "n9 n10 n11",
	"n0[1-2]":            "n01 n02",
	"n[1-2]-ib":          "n1-ib n2-ib",
	"a[1-2][3-4]":        "a13 a14 a23 a24",
	"a[1-2]b[3-4]c[5-6]": "a1b3c5 a1b3c6 a2b3c5 a2b3c6 a1b4c5 a1b4c6 a2b4c5 a2b4c6",

	"\uFEFFa\r\n\r\nb[1-2]\r\n": "a b1 b2",
	"n[9223372036854775807]":    "n9223372036854775807",
	"n99999999999999999999999":  "n99999999999999999999999",
}

func TestExpand(t *testing.T) {
	for list, want := range expansions {
		if got, err := hostlist.Expand(list); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("Expand(%q) = %q, %v; want %s", list, got, err, want)
		}
	}
}

func TestExpandRefuses(t *testing.T) {
	for list, want := range map[string]string{
		"n[3-1]": "backwards", "n[1": "missing ']'", "n1]": "unexpected ']'", "a{2}": "unexpected '{'", "a\x00": "unexpected",
		"n[]": "neither", "n[1,]": "neither", "n[1-]": "neither", "n[1-2-3]": "neither", "n[[1]]": "neither",
		"n[+1]": "neither", "n[1, 2]": "neither", "n[1_0]": "neither", "n[9223372036854775808]": "neither",
	} {
		if got, err := hostlist.Expand(list); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Expand(%q) = %q, %v; want an error with %q", list, got, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, list := range []string{
		"n[0-1048576]", "n[1-1048576],a", "n[1-1048576,1]", "n[0-9223372036854775807]", "a[0-1024]b[1-1024]",
		strings.Repeat("[0-1]", 64), strings.Repeat("[1]", 256), strings.Repeat("a", 254) + "[9-10]",
	} {
		var err error
		allocs := testing.AllocsPerRun(1, func() { _, err = hostlist.Expand(list) })
		if !errors.Is(err, hostlist.ErrTooLarge) || allocs > 1000 {
			t.Errorf("Expand(%.40q): %v after %v allocations, want a quick ErrTooLarge", list, err, allocs)
		}
	}
	names, err := hostlist.Expand("n[1-1048576]")
	if err != nil || len(names) != hostlist.MaxNames {
		t.Fatalf("at the limit: %d names, %v", len(names), err)
	}
	if _, err := hostlist.Compress(append(names, "a")); !errors.Is(err, hostlist.ErrTooLarge) {
		t.Errorf("Compress past the limit: %v", err)
	}
	// Slurm refuses a longer range.
	if got, _ := hostlist.Compress(names[:65538]); got != "n[1-65536,65537-65538]" {
		t.Errorf("Compress = %s", got)
	}
}

// These are the answers of "scontrol show hostlist".
func TestCompress(t *testing.T) {
	for names, want := range map[string]string{
		"": "", "c09 c010": "c[09,010]", "n01 n3": "n[01,3]", "n9 n10": "n[9-10]", "n099 n100 n101": "n[099-101]",
		"n1 n1 n2": "n[1,1-2]", "n3 n2": "n[3,2]", "a1 b1 a2": "a1,b1,a2", "1 2 3": "[1-3]", "a a": "a,a", "n n1": "n,n1",
		"a1b1 a1b2 a2b1 a2b2": "a1b[1-2],a2b[1-2]", "n0 n00": "n[0,00]", "n1 n02 n03": "n[1,02-03]", "a1x a2x": "a1x,a2x",
	} {
		if got, err := hostlist.Compress(strings.Fields(names)); err != nil || got != want {
			t.Errorf("Compress(%s) = %q, %v; want %s", names, got, err, want)
		}
	}
	for _, name := range []string{"", "a,b", "n[1]", "a b", "a\n", "f{x}", strings.Repeat("a", 256)} {
		if got, err := hostlist.Compress([]string{"n1", name}); err == nil {
			t.Errorf("Compress of %q = %q, want an error", name, got)
		}
	}
}

func roundTrip(t *testing.T, names []string) {
	t.Helper()
	list, err := hostlist.Compress(names)
	if err != nil {
		t.Fatalf("Compress(%q): %v", names, err)
	}
	if got, err := hostlist.Expand(list); err != nil || !slices.Equal(got, names) {
		t.Fatalf("%q became %q and then %q, %v", names, list, got, err)
	}
}

func TestRandomNamesSurvive(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var names []string
		for range r.IntN(6) {
			prefix, width, first := []string{"", "n", "n0", "r1-b"}[r.IntN(4)], r.IntN(4), r.IntN(105)
			for n := range r.IntN(12) {
				names = append(names, fmt.Sprintf("%s%0*d", prefix, width, first+n))
			}
		}
		roundTrip(t, names)
	}
}

func FuzzExpand(f *testing.F) {
	for list := range expansions {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		if names, err := hostlist.Expand(list); err == nil {
			roundTrip(t, names)
		}
	})
}

func FuzzCompress(f *testing.F) {
	f.Add("c09|c010|n01|n3|n4|login")
	f.Fuzz(func(t *testing.T, text string) {
		names := strings.Split(text, "|")
		if _, err := hostlist.Compress(names); err == nil {
			roundTrip(t, names)
		}
	})
}
