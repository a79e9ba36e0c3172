package sbatch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	// foreignReach is how many commands into a script sbatch looks for #PBS and #BSUB lines.
	foreignReach = 100
	spaces       = " \t\v\f\r\n"
)

// word is one argument on an #SBATCH line.
type word struct {
	text string
	line int
}

func errorAt(line int, format string, args ...any) error {
	return slurmerr.Invalid("script", "line %d: %s", line, fmt.Sprintf(format, args...))
}

// checkRunnable refuses the marks of a Windows editor, with which the job would fail to start.
func checkRunnable(script string) error {
	if strings.HasPrefix(script, "\uFEFF") {
		return errorAt(1, "a byte order mark hides the #! line; save the script as UTF-8 without one")
	}
	first, _, _ := strings.Cut(script, "\n")
	if before, _, found := strings.Cut(script, "\r\n"); found {
		return errorAt(1+strings.Count(before, "\n"), "the line ends in CRLF, which the shell cannot run; save the script with LF line ends")
	}
	if strings.Contains(first, "\r") {
		return errorAt(1, "the line ends in CR, which the shell cannot run; save the script with LF line ends")
	}
	return nil
}

// scan returns the words of the directives before the first command, by
// component. It returns nil if there are none.
func scan(script string) ([][]word, error) {
	var groups [][]word
	n := 0
	for line := range strings.Lines(script) {
		n++
		rest, ok := strings.CutPrefix(line, "#SBATCH")
		if !ok {
			rest, ok = strings.CutPrefix(line, "#SLURM")
		}
		if !ok {
			if text := strings.TrimLeft(line, spaces); text != "" && text[0] != '#' {
				break
			}
			continue
		}
		texts, err := split(strings.TrimSuffix(rest, "\n"))
		if err != nil {
			return nil, errorAt(n, "%v", err)
		}
		if groups == nil {
			groups = [][]word{nil}
		}
		for _, text := range texts {
			switch {
			case !strings.EqualFold(text, "hetjob") && !strings.EqualFold(text, "packjob"):
				groups[len(groups)-1] = append(groups[len(groups)-1], word{text, n})
			case len(texts) > 1:
				// sbatch silently drops the rest of such a line.
				return nil, errorAt(n, "%s separates components, and must be alone on its line", text)
			case len(groups) == jobdesc.MaxComponents:
				return nil, errorAt(n, "a heterogeneous job has at most %d components", jobdesc.MaxComponents)
			default:
				groups = append(groups, nil)
			}
		}
	}
	return groups, nil
}

// split cuts a line into words. Unlike in a shell, a backslash escapes inside
// both kinds of quote, and # starts a comment in the middle of a word.
func split(line string) ([]string, error) {
	var words []string
	for {
		if line = strings.TrimLeft(line, spaces); line == "" || line[0] == '#' {
			return words, nil
		}
		if line[0] == ':' {
			return nil, errors.New(`":" does not separate components in a script; use a line "#SBATCH hetjob"`)
		}
		text, rest, err := cutWord(line)
		switch {
		case err != nil:
			return nil, err
		case text == "" && line == `\`:
			return words, nil
		case text == "":
			// sbatch silently drops it, and the rest of the line.
			return nil, errors.New(`an empty argument must follow "=", as in --comment=""`)
		}
		words, line = append(words, text), rest
	}
}

func cutWord(line string) (text, rest string, err error) {
	var b strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			if i++; i < len(line) {
				b.WriteByte(line[i])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			b.WriteByte(c)
		case c == '"' || c == '\'':
			quote = c
		case c == '#' || strings.IndexByte(spaces, c) >= 0:
			return b.String(), line[i:], nil
		default:
			b.WriteByte(c)
		}
	}
	if quote != 0 {
		return "", "", fmt.Errorf("the quote %c is not closed", quote)
	}
	return b.String(), "", nil
}

// checkForeign refuses the directives of other schedulers, which sbatch would translate.
func checkForeign(script string) error {
	n, commands := 0, 0
	for line := range strings.Lines(script) {
		n++
		for _, mark := range []string{"#PBS", "#BSUB"} {
			if rest, ok := strings.CutPrefix(line, mark); ok && strings.HasPrefix(strings.TrimLeft(rest, spaces), "-") {
				return errorAt(n, "%s lines are not translated; write them as #SBATCH, or add #SBATCH --ignore-pbs", mark)
			}
		}
		if line[0] != '#' {
			if commands++; commands > foreignReach {
				break
			}
		}
	}
	return nil
}
