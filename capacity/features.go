package capacity

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxFeaturesLength is far above any real constraint.
const maxFeaturesLength = 4096

// features is a constraint such as "ib&(h100|a100)". Slurm gives & no precedence
// over |, and works from left to right. The empty one matches every node.
type features []featureTerm

// featureTerm is a name or a group, and how it joins what comes before it.
type featureTerm struct {
	or    bool
	name  string
	group features
}

func (f features) match(have []string) bool {
	ok := true
	for _, term := range f {
		if ok == term.or { // true|x and false&x
			continue
		}
		if term.group != nil {
			ok = term.group.match(have)
		} else {
			ok = slices.Contains(have, term.name)
		}
	}
	return ok
}

// unknown returns a name that is not among the known ones, or "".
func (f features) unknown(known map[string]bool) string {
	for _, term := range f {
		if name := term.group.unknown(known); name != "" {
			return name
		}
		if term.group == nil && !known[term.name] {
			return term.name
		}
	}
	return ""
}

// parseFeatures reads what sbatch --constraint takes, for a job of one node.
func parseFeatures(text string) (features, error) {
	switch {
	case text == "":
		return nil, nil
	case len(text) > maxFeaturesLength:
		return nil, fmt.Errorf("is longer than %d bytes", maxFeaturesLength)
	case strings.Contains(text, "*"):
		return nil, errors.New("has a count, which is for a job of several nodes")
	case strings.Count(text, "[") > 1:
		return nil, errors.New("has more than one pair of brackets")
	}
	p := featureParser{rest: text}
	return p.terms("")
}

type featureParser struct{ rest string }

// terms reads up to the closer, which is ")", "]" or, for the end, "".
func (p *featureParser) terms(closer string) (f features, err error) {
	var ands, ors, brackets bool
	for or := false; ; {
		brackets = brackets || strings.HasPrefix(p.rest, "[")
		term, err := p.term(closer)
		if err != nil {
			return nil, err
		}
		term.or = or
		f = append(f, term)
		switch next := p.take(); {
		case next == closer && (closer == "]" && ands || brackets && ors):
			return nil, errors.New("must have | inside brackets and & outside them, as in a&[b|(c&d)]")
		case next == closer:
			return f, nil
		case next == "&" || next == ",":
			or, ands = false, true
		case next == "|":
			or, ors = true, true
		case next == "":
			return nil, fmt.Errorf("lacks a %q", closer)
		default:
			return nil, fmt.Errorf("has an unexpected %q", next)
		}
	}
}

func (p *featureParser) term(closer string) (term featureTerm, err error) {
	switch token := p.take(); {
	case token == "(" && closer != ")":
		term.group, err = p.terms(")")
	case token == "[" && closer == "":
		term.group, err = p.terms("]")
	case token == "(" || token == "[":
		err = fmt.Errorf("has a %q inside a group, which Slurm does not read", token)
	case token == "" || strings.ContainsFunc(token, endsFeature):
		err = fmt.Errorf("lacks a name before %.20q", token+p.rest)
	default:
		term.name = token
	}
	return term, err
}

// take returns the next name or other character, or "" at the end.
func (p *featureParser) take() (token string) {
	end := strings.IndexFunc(p.rest, endsFeature)
	switch end {
	case -1:
		end = len(p.rest)
	case 0:
		_, end = utf8.DecodeRuneInString(p.rest)
	}
	token, p.rest = p.rest[:end], p.rest[end:]
	return token
}

func endsFeature(r rune) bool {
	return strings.ContainsRune("&|,()[]", r) || unicode.IsSpace(r) || unicode.IsControl(r)
}
