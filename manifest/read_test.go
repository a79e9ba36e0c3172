package manifest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/manifest"
	"github.com/slurmclient/slurm-client/types"
)

const qos = "apiVersion: slurm/v0044\nkind: Qos\n"

func read(text string) ([]types.Object, error) { return manifest.Read(strings.NewReader(text), "f") }

func sample(t testing.TB, name string) string {
	return string(Must(os.ReadFile(filepath.Join("testdata", name)))(t))
}

func TestStoredFormat(t *testing.T) {
	yaml, want := sample(t, "v0044.yaml"), sample(t, "v0044.json")
	crlf := strings.ReplaceAll(yaml, "\n", "\r\n")
	for name, text := range map[string]string{
		"YAML":           yaml,
		"as written":     sample(t, "written.yaml"),
		"JSON":           want,
		"JSON with tabs": strings.ReplaceAll(want, "  ", "\t"),
		"JSON with 10.0": strings.ReplaceAll(want, `"shares_raw": 10`, `"shares_raw": 10.0`),
		"JSON with BOM":  "\ufeff" + strings.ReplaceAll(want, "\n", "\r\n"),
		"CRLF and BOM":   "\ufeff" + crlf,
		"joined by cat":  "# first file\n---\n\ufeff" + yaml,
		"YAML 1.2":       "%YAML 1.2\n" + yaml,
		"UTF-16LE":       Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf))(t),
		"UTF-16BE JSON":  Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(want))(t),
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, string(Must(json.MarshalIndent(Must(read(text))(t), "", "  "))(t))+"\n", want)
		})
	}
}

func TestTextIsKeptAsTyped(t *testing.T) {
	for text := range strings.FieldsSeq("007 0x10 0o17 1_000 1e3 1.10 +1 1:30 .inf .NaN no No y off true 2024-01-02 123456789012345678901234567890 << =") {
		q := Must(read(fmt.Sprintf("%sname: %s\npreempt:\n  list:\n  - %[2]s\n", qos, text)))(t)[0].(*types.V0044Qos)
		Equal(t, []string{*q.Name, q.Preempt.List[0]}, []string{text, text})
	}
}

func TestForms(t *testing.T) {
	const head = `{"apiVersion":"slurm/v0044","kind":"Qos",`
	for text, want := range map[string][]string{
		"":                                nil,
		"# nothing\n---\n---\nnull\n":     nil,
		"[]":                              nil,
		qos + "name: !!str null":          {"null"},
		qos + "name:\ta\t# tabs":          {"a"},
		head + `"name":"\ud83d\ude00\/"}`: {"😀/"},
		head + `"name":1.10}`:             {"1.10"},
		head + `"name":null}`:             {""},
		head + `"name":"a"}` + "\n" + head + `"name":"b"}`:      {"a", "b"},
		head + `"name":"a"}` + "\n---\n" + head + `"name":"b"}`: {"a", "b"},
		head + `name: a} # flow style`:                          {"a"},
		"apiVersion: slurm/v0044\nkind: QosList\nitems:\n":      nil,
		"apiVersion: slurm/v0044\nkind: QosList\nlastUpdate: 2026-01-01T00:00:00Z\nitems: [&a {name: a}, &b {name: b}, <<: [*b, *a]]": {"a", "b", "b"},
	} {
		t.Run(text, func(t *testing.T) { Equal(t, keys(Must(read(text))(t)), want) })
	}
}

func keys(objects []types.Object) (keys []string) {
	for _, obj := range objects {
		keys = append(keys, string(obj.GetKey()))
	}
	return keys
}

func TestMistakes(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, tc := range [][2]string{
		{qos + "label: a", "f:3: document 1: label: unknown field; the fields here are apiVersion, kind, name, description"},
		{qos + "label:", "label: unknown field"},
		{qos + "usageFactor: 1", "usageFactor: unknown field; it is spelt usage_factor"},
		{qos + `"a\nb": 1`, `"a\nb": unknown field`},
		{qos + "? [a]\n: 1", "want a field's name, not a list"},
		{qos + "name: a\nname: a", "f:4: document 1: name: is given twice, first on line 3"},
		{qos + qos, `is a "---" missing`},
		{qos + "name: null", `name: null may be a name or no value; write "null"`},
		{qos + "name: [a]", "name: want text, not a list"},
		{qos + "name: {{ name }}", "name: want text, not a mapping"},
		{qos + "name: !important", `name: has the YAML tag "!important"`},
		{qos + "name: !!binary YQ==", "has the YAML tag"},
		{qos + "name: !!null a", "has the YAML tag"},
		{qos + `name: "a\0"`, "name: holds a NUL byte"},
		{qos + "flags: [FAST]", `flags[0]: unknown value "FAST"; see the constants of api.V0044QosFlags`},
		{qos + "flags: NO_DECAY", "flags: want a list"},
		{qos + "preempt: {list: [a, null]}", "preempt.list[1]: want text, not YAML's null"},
		{qos + "preempt: 1", `preempt: want a mapping, not "1"`},
		{qos + "priority: {number: 7}", "priority: has a number without set"},
		{qos + "priority: {number: 0}", "priority: has a number without set"},
		{qos + "priority: {set: false, number: 7}", "priority: has a number without set"},
		{qos + "priority: {set: true}", "priority: has set but no number"},
		{qos + "priority: {infinite: true, number: 7}", "priority: is both unlimited and 7"},
		{qos + "priority: {set: 1, number: 7}", `priority.set: want true or false, not "1"`},
		{qos + "priority: -1", "priority: -1 is outside 0 to 4294967293; for no limit, write unlimited"},
		{qos + "priority: 4294967295", "is outside"},
		{qos + "usage_threshold: 4294967295", "for unset or unlimited"},
		{qos + "priority: 99999999999999999999", "does not fit in 64 bits"},
		{qos + "priority: 010", "may be octal or decimal"},
		{qos + "priority: 1:30", `want a whole number or unlimited, not "1:30"`},
		{qos + "priority: 1.000", "want a whole number"},
		{qos + `priority: ""`, "want a whole number"},
		{qos + "usage_factor: .nan", "want a number or unlimited"},
		{qos + "usage_factor: 1,5", "want a number or unlimited"},
		{qos + "limits: {grace_time: unlimited}", "limits.grace_time: want a whole number, not"},
		{qos + "limits: {max: {tres: {total: cpu=x}}}", `limits.max.tres.total: TRES "cpu=x"`},
		{qos + "limits: {max: {tres: {total: {cpu: 1}}}}", "want TRES such as cpu=64,mem=512G, not a mapping"},
		{qos + "limits: {max: {tres: {total: cpu=1,mem=1G}}}", "a TRES string with commas needs quotes"},
		{qos + "<<: 1", "<<: want fields to merge"},
		{qos + "limits:\n\tfactor: 1", "line 4 is indented with a tab"},
		{"kind:\u00a0Qos\nname: a", "line 1 has a no-break space"},
		{"// why\n{\n\"kind\": 1}", "line 1 has a comment that starts with /"},
		{"```yaml\n" + qos, "line 1 is a Markdown fence"},
		{qos + "---\nname: 'a", "document 2: YAML: found unexpected end of stream"},
		{qos + "name: *a", "unknown anchor"},
		{qos + "name: &a a\n---\n" + qos + "name: *a", `f:7: document 2: the anchor "a" is in another document`},
		{qos + "name: caf\xe9", "f:3: is not UTF-8"},
		{"\ufeff" + qos + "name: caf\xe9", "f:3: is not UTF-8"},
		{"k\x00i\x00n\x00d\x00", "nor UTF-16 with a byte order mark"},
		{"kind: Qos", "apiVersion: is missing; want slurm/v0044"},
		{"apiVersion: v1\nkind: ConfigMap", `apiVersion: want slurm/v0044, not "v1"`},
		{"apiVersion: slurm/v0044\nKind: Qos", `and "Kind" is not that key`},
		{"apiVersion: slurm/v0044\nkind: QoS", `kind: unknown kind "QoS"; want one of Account, Association,`},
		{"apiVersion: slurm/v0044\nkind: QosList\nitem: []", "item: unknown field"},
		{"apiVersion: slurm/v0044\nkind: QosList\nitems: [kind: User]", `items[0].kind: a QosList cannot hold a "User"`},
		{"apiVersion: slurm/v0044\nkind: List\nitems: [name: a]", "items[0].kind: is missing"},
		{"hello", `want an object with apiVersion and kind, not "hello"`},
		{`[{"apiVersion":"slurm/v0044","kind":"Qos",` + "\n" + `"id":1,"id":2}]`, "f:2: document 1: [0].id: is given twice"},
		{`{"kind":` + "\n" + `"Qos"`, "f:2: document 1: JSON: unexpected EOF"},
		{`{"kind":"Qos"}` + "\n" + `{"a" 1}`, "f:2: document 2: JSON: invalid character"},
		{bomb, "aliases add more than 50 times"},
		{"&a [*a]", "holds an alias of itself"},
		{"&a {<<: *a}", "holds an alias of itself"},
		{strings.Repeat("[", 40) + strings.Repeat("]", 40), "nested more than 32 levels"},
		{strings.Repeat(`{"a":`, 1e5), "nested more than 32 levels"},
		{strings.Repeat("[", 1e5), "exceeded max depth"},
		{"[" + strings.Repeat("a,", 10_005) + "]", "and 5 more mistakes"},
	} {
		objects, err := read(tc[0])
		if objects != nil || !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), tc[1]) {
			t.Errorf("%.200q gives %d objects and\n%.500v\nwant %s", tc[0], len(objects), err, tc[1])
		}
	}
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(" ", min(len(p), 1<<16))), nil
}

func TestBadReaders(t *testing.T) {
	_, err := manifest.Read(spaces{}, "f")
	Equal(t, fmt.Sprint(err), "f: is larger than 64 MiB; split it into several files")

	objects, err := manifest.Read(io.MultiReader(strings.NewReader(qos), iotest.ErrReader(io.ErrClosedPipe)), "f")
	if objects != nil || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a broken reader gives %v, %v", objects, err)
	}
}

// inTree makes the files in a new working directory. "-> x" is a symbolic link.
func inTree(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, text := range files {
		OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			OK(t, os.Symlink(target, path))
		} else {
			OK(t, os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

func TestReadFiles(t *testing.T) {
	inTree(t, map[string]string{
		"site/a.yaml": qos + "name: a", "site/b/b.YML": qos + "name: b", "site/c": "-> ../shared", "site/loop": "-> .",
		"shared/c.json": `{"apiVersion":"slurm/v0044","kind":"Qos","name":"c"}`, "d.txt": qos + "name: d",
		"site/README.md": "x", "site/a.yaml~": "x", "site/.github/ci.yaml": "x",
	})
	Equal(t, keys(Must(manifest.ReadFiles("site/", "d.txt", "./site/a.yaml", "shared"))(t)), []string{"a", "b", "c", "d"})
}

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	inTree(t, map[string]string{
		"site/a.yaml": qos + "id: x\nlimits: {Factor: 1}\n---\n" + qos + "---\n" + qos + "id: y", "site/b.yaml": qos, "site/c.yaml": "3",
		"empty/README": "",
	})
	objects, err := manifest.ReadFiles("site", "empty", "absent")
	Equal(t, strings.Split(fmt.Sprint(err), "\n"), []string{
		`site/a.yaml:3: document 1: id: want a whole number, not "x"`,
		`site/a.yaml:4: document 1: limits.Factor: unknown field; it is spelt factor`,
		`site/a.yaml:11: document 3: id: want a whole number, not "y"`,
		`site/c.yaml:1: document 1: want an object with apiVersion and kind, not "3"`,
		`empty: holds no .yaml, .yml or .json file`,
		`stat absent: no such file or directory`,
	})
	first, _ := errors.AsType[*manifest.Error](err)
	Equal(t, *first, manifest.Error{File: "site/a.yaml", Line: 3, Document: 1, Field: "id", Message: `want a whole number, not "x"`})
	Equal(t, len(objects), 0)
}

// BenchmarkRead shows that the time for each document does not grow with the file.
func BenchmarkRead(b *testing.B) {
	const doc = "---\n# A member.\napiVersion: slurm/v0044\nkind: Association\ncluster: lab\naccount: physics\nuser: alice # why\n" +
		"qos: [gpu]\nmax:\n  tres:\n    total: cpu=8,mem=1G\n"
	for _, n := range []int{500, 5000, 50000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			text := strings.Repeat(doc, n)
			for b.Loop() {
				Equal(b, len(Must(read(text))(b)), n)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/document")
		})
	}
}
