package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSize     = 64 << 20
	maxDepth    = 32
	maxMistakes = 10_000

	// Aliases may add aliasFactor times a file's size, plus aliasSlack. Each
	// node counts for its text and nodeSize, which is about its share of a line.
	aliasFactor = 50
	aliasSlack  = 1 << 20
	nodeSize    = 8
)

var (
	errTooLarge = fmt.Errorf("is larger than %d MiB; split it into several files", maxSize>>20)
	errTooDeep  = fmt.Errorf("is nested more than %d levels deep", maxDepth)

	looksLikeJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	yamlError     = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	version12     = regexp.MustCompile(`^((?:\s|#.*\n)*%YAML +)1\.2`)
)

// suspects are causes of syntax errors that the parser's message does not name.
var suspects = []struct {
	line  *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^ *\t`), "is indented with a tab, where YAML needs spaces"},
	{regexp.MustCompile(`(^ *|[:-])\x{a0}`), "has a no-break space"},
	{regexp.MustCompile(`^\s*/[/*]`), "has a comment that starts with / and not #"},
	{regexp.MustCompile("^```"), "is a Markdown fence"},
}

// parse decodes each document of one file.
func (d *decoder) parse(data []byte) {
	if len(data) > maxSize {
		d.failAt(0, "", errTooLarge.Error())
		return
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		d.failAt(0, "", err.Error())
		return
	}
	if line := firstLine(text, func(l []byte) bool { return !utf8.Valid(l) || bytes.IndexByte(l, 0) >= 0 }); line > 0 {
		d.failAt(line, "", "is not UTF-8 text, nor UTF-16 with a byte order mark; save the file as UTF-8")
		return
	}
	// Files that were joined keep their byte order marks.
	text = bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n"))
	d.budget = min(aliasFactor*len(text)+aliasSlack, maxSize)
	if !looksLikeJSON.Match(text) {
		d.parseYAML(text)
		return
	}
	// YAML's parser refuses some JSON: escaped emoji, and one value after another.
	docs, line, err := parseJSON(text)
	if err != nil && isYAML(text) {
		d.parseYAML(text)
		return
	}
	for _, doc := range docs {
		d.document++
		d.top(doc)
	}
	if err != nil {
		d.document++
		d.failAt(line, "", "JSON: "+err.Error())
	}
}

func isYAML(text []byte) bool {
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		if err := stream.Decode(new(yaml.Node)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

func (d *decoder) parseYAML(text []byte) {
	// The parser takes only 1.1. The versions differ in what scalars mean, which it does not decide here.
	text = version12.ReplaceAll(text, []byte("${1}1.1"))
	for stream := yaml.NewDecoder(bytes.NewReader(text)); d.budget >= 0; {
		var doc yaml.Node
		err := stream.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return
		}
		d.document++
		if err != nil {
			d.failSyntax(text, err)
			return
		}
		if d.bounded(doc.Content[0], doc.Line, 1, false) {
			d.top(doc.Content[0])
		}
	}
}

func (d *decoder) failSyntax(text []byte, err error) {
	line, message := 0, err.Error()
	if parts := yamlError.FindStringSubmatch(message); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	message = fmt.Sprintf("YAML: %.200s", message)
	for _, suspect := range suspects {
		if at := firstLine(text, suspect.line.Match); at > 0 {
			message += fmt.Sprintf("; line %d %s", at, suspect.cause)
		}
	}
	d.failAt(line, "", message)
}

// bounded follows every alias below n, at the cost of the file's budget, so
// that later steps meet no loop and no bomb. start is the document's first line.
func (d *decoder) bounded(n *yaml.Node, start, depth int, aliased bool) bool {
	if aliased {
		d.budget -= nodeSize + len(n.Value)
	}
	switch {
	case d.budget < 0:
		d.failAt(start, "", fmt.Sprintf("aliases add more than %d times the file's size, or more than %d MiB", aliasFactor, maxSize>>20))
	case depth > maxDepth:
		d.fail(n, "", "%v, or holds an alias of itself", errTooDeep)
	case n.Alias != nil && n.Alias.Line < start:
		// The parser allows this, but YAML and other tools do not.
		d.fail(n, "", "the anchor %.80q is in another document; to share it, make both objects items of one list", n.Value)
	case n.Alias != nil:
		return d.bounded(n.Alias, start, depth, true)
	default:
		for _, child := range n.Content {
			if !d.bounded(child, start, depth+1, aliased) {
				return false
			}
		}
		return true
	}
	return false
}

// firstLine returns the number of the first line that matches, or 0.
func firstLine(text []byte, match func([]byte) bool) int {
	n := 0
	for line := range bytes.Lines(text) {
		if n++; match(line) {
			return n
		}
	}
	return 0
}
