// Package docs checks the manual against the code.
package docs

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
)

const module = "github.com/slurmclient/slurm-client/"

// importable holds the packages that a snippet may use without importing them.
var importable = []string{
	"cmp", "context", "errors", "fmt", "io", "log", "log/slog", "net/http", "net/http/httptest", "os", "slices", "strings", "testing", "testing/synctest", "time",
	"k8s.io/apimachinery/pkg/api/resource", "k8s.io/apimachinery/pkg/fields", "k8s.io/apimachinery/pkg/watch",
	module + "capacity", module + "client", module + "client/apply", module + "client/auth", module + "client/cache",
	module + "client/interceptor", module + "client/submit", module + "fake", module + "hostlist", module + "jobtemplate",
	module + "manifest", module + "resources", module + "sbatch", module + "types",
}

// pages returns the text of every Markdown file that matters, by its path.
func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, name := range append(Must(filepath.Glob("*.md"))(t), Must(filepath.Glob("../*.md"))(t)...) {
		texts[name] = string(Must(os.ReadFile(name))(t))
	}
	Equal(t, texts["../README.md"] != "", true)
	return texts
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\B\[[^\]]+\]\(([^):#]+)(#[^)]*)?\)`)
	for name, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), match[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// A snippet is quoted from an example, or compiles: as a file, as declarations, or
// as statements that may use ctx, c and t and return an error.
func TestSnippetsCompile(t *testing.T) {
	fset := token.NewFileSet()
	packages := importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	})
	examples, block := exampleCode(t), regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")
	for name, text := range pages(t) {
		for _, at := range block.FindAllStringSubmatchIndex(text, -1) {
			code := text[at[2]:at[3]]
			if strings.Contains(examples, oneLine(code)) {
				continue
			}
			code = fmt.Sprintf("//line %s:%d\n%s", name, 1+strings.Count(text[:at[2]], "\n"), code)
			if err := compile(fset, packages, code); err != nil {
				t.Error(err)
			}
		}
	}
}

func compile(fset *token.FileSet, packages types.Importer, code string) error {
	header := "package snippet\nimport api \"" + module + "api/v0044\"\nimport apierrors \"k8s.io/apimachinery/pkg/api/errors\"\n"
	for _, pkg := range importable {
		if strings.Contains(code+" context. client. testing.", path.Base(pkg)+".") {
			header += fmt.Sprintf("import %q\n", pkg)
		}
	}
	var file *ast.File
	var err error
	for _, source := range []string{
		code, header + code,
		header + "func _(ctx context.Context, c client.Client, t *testing.T) error {{\n" + code + "}\nreturn nil }",
	} {
		if file, err = parser.ParseFile(fset, "", source, 0); err == nil {
			break
		}
	}
	if err != nil {
		return err
	}
	var problems []error
	config := types.Config{Importer: packages, Error: func(err error) { problems = append(problems, err) }}
	_, _ = config.Check("snippet", fset, []*ast.File{file}, nil)
	if !strings.Contains(code, "\npackage ") {
		problems = slices.DeleteFunc(problems, func(err error) bool { return strings.Contains(err.Error(), "and not used") })
	}
	return errors.Join(problems...)
}

func exampleCode(t *testing.T) string {
	var all strings.Builder
	OK(t, filepath.WalkDir("../examples", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") {
			all.WriteString(oneLine(string(Must(os.ReadFile(name))(t))))
		}
		return err
	}))
	return all.String()
}

func oneLine(code string) string { return strings.Join(strings.Fields(code), " ") }
