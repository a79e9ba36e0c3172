package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// jsonParser turns JSON into YAML's nodes, which keep lines and repeated keys.
type jsonParser struct {
	*json.Decoder
	text         []byte
	offset, line int
}

// parseJSON returns the values before the first error, and that error's line.
func parseJSON(text []byte) (docs []*yaml.Node, line int, err error) {
	p := jsonParser{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	p.UseNumber()
	for len(bytes.TrimLeft(text[p.offset:], " \t\r\n")) > 0 {
		doc, err := p.node(1)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return docs, p.line, err
		}
		docs = append(docs, doc)
	}
	return docs, 0, nil
}

func (p *jsonParser) next() (json.Token, error) {
	token, err := p.Token()
	end := int(p.InputOffset())
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	return token, err
}

func (p *jsonParser) node(depth int) (*yaml.Node, error) {
	token, err := p.next()
	if err != nil {
		return nil, err
	}
	if depth > maxDepth {
		return nil, errTooDeep
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token {
	case nil:
		n.Tag = nullTag
		return n, nil
	case json.Delim('{'):
		n.Kind = yaml.MappingNode
	case json.Delim('['):
		n.Kind = yaml.SequenceNode
	default:
		n.Tag, n.Value = textTag, fmt.Sprint(token)
		return n, nil
	}
	for p.More() {
		child, err := p.node(depth + 1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = p.next()
	return n, err
}
