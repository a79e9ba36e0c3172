package manifest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/types"
)

// Read returns the objects in r, in order, with lists replaced by their items.
// name stands for r in errors. If anything is wrong it returns no object, so
// that part of a site is never taken for the whole.
func Read(r io.Reader, name string) ([]types.Object, error) {
	var d decoder
	d.read(r, name)
	return d.result()
}

// ReadFiles is [Read] for files and directories. A directory gives every
// .yaml, .yml and .json file below it, in the order of their names, and must
// hold at least one. Names that start with a dot are passed over. Symbolic
// links are followed, and a file that is reached twice is read once.
func ReadFiles(paths ...string) ([]types.Object, error) {
	w := walker{seen: map[string]bool{}}
	for _, path := range paths {
		if !w.visit(path, true) {
			w.problems = append(w.problems, &Error{File: path, Message: "holds no .yaml, .yml or .json file"})
		}
	}
	return w.result()
}

func (d *decoder) read(r io.Reader, name string) {
	d.file, d.document = name, 0
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		d.problems = append(d.problems, fmt.Errorf("reading %s: %w", name, err))
		return
	}
	d.parse(data)
}

func (d *decoder) result() ([]types.Object, error) {
	if more := d.mistakes - maxMistakes; more > 0 {
		d.problems = append(d.problems, &Error{Message: fmt.Sprintf("and %d more mistakes", more)})
	}
	if len(d.problems) > 0 {
		return nil, errors.Join(d.problems...)
	}
	return d.objects, nil
}

type walker struct {
	decoder
	seen map[string]bool // what visit returned, by real path
}

// visit reads what is at path. It reports whether it met a manifest or an error.
func (w *walker) visit(path string, named bool) bool {
	wanted := named || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
	info, err := os.Stat(path)
	if err != nil {
		// Whatever its name: a broken link may stand for a whole directory.
		return w.failed(err)
	}
	if !info.IsDir() && !wanted {
		return false
	}
	id := realPath(path)
	if found, ok := w.seen[id]; ok {
		return found
	}
	w.seen[id] = false
	switch {
	case info.IsDir():
		w.seen[id] = w.directory(path)
	case named || info.Mode().IsRegular():
		w.seen[id] = w.open(path)
	default:
		w.seen[id] = w.failed(&Error{File: path, Message: "is not a regular file"})
	}
	return w.seen[id]
}

func (w *walker) directory(path string) (found bool) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return w.failed(err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			// Not filepath.Join, which would take "link/.." for ".".
			found = w.visit(strings.TrimSuffix(path, string(filepath.Separator))+string(filepath.Separator)+entry.Name(), false) || found
		}
	}
	return found
}

func (w *walker) open(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return w.failed(err)
	}
	defer func() { _ = file.Close() }()
	w.read(file, path)
	return true
}

func (w *walker) failed(err error) bool {
	w.problems = append(w.problems, err)
	return true
}

// realPath returns path itself for what has no other, such as a pipe.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
