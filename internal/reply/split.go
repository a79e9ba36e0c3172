package reply

import (
	"bytes"
	"regexp"
	"runtime"
	"slices"

	json "github.com/goccy/go-json"
)

// pieceSize keeps a piece, and the decoder's copy of it, in a core's cache. Tests lower it.
var pieceSize = 128 << 10

// listStart matches a reply whose first key holds a list of objects, or an object whose first
// key does. It captures the text up to the list's "[", and the first object's up to its first colon.
var listStart = regexp.MustCompile(`^((?:\s*\{\s*"\w+"\s*:){1,2}\s*\[)\s*(\{\s*"\w+"\s*:)`)

// piece is a run of a list's objects, in brackets.
type piece[T any] struct {
	text  []byte
	items []T
	done  chan error
}

// splitter decodes a long list on several cores while it arrives.
//
// Scanning for the ends of objects would cost half as much as decoding them. So
// it guesses: Slurm starts every object of a list alike. A right guess gives
// pieces that are valid JSON and a wrong one cannot, so the decoder checks each.
type splitter[T any] struct {
	src     *Source
	emit    func([]T, float64) error
	emitted int64
	// opening is how each object starts.
	opening []byte
	// queue holds the pieces being decoded, in order.
	queue []*piece[T]
	spare []*piece[T]
}

// split passes a list's leading objects to emit, in order and in a slice that it
// reuses, with the share of the body done so far. It returns the reply without them. isList says whether a head, such as
// `{"jobs":[`, starts the wanted list.
func split[T any](src *Source, isList func(head []byte) bool, emit func(batch []T, share float64) error) ([]byte, error) {
	if src.Size > 0 && src.Size < int64(2*pieceSize) {
		return src.ReadAll()
	}
	text, end, err := src.fill(make([]byte, 0, pieceSize))
	if end || err != nil {
		return text, err
	}
	start := listStart.FindSubmatch(text[:min(len(text), 256)])
	if start == nil || !isList(start[1]) {
		return src.ReadAll(text)
	}
	head := bytes.Clone(start[1])
	s := &splitter[T]{src: src, emit: emit, opening: bytes.Clone(start[2])}
	defer s.wait()
	rest, err := s.run(text[len(head)-1:])
	if err != nil {
		return nil, err
	}
	// After a piece that failed, all the rest is decoded as one, which gives the true result.
	s.wait()
	parts := [][]byte{head}
	for _, p := range s.queue {
		parts = append(parts, p.text[1:len(p.text)-1], []byte(","))
	}
	return src.ReadAll(append(parts, rest)...)
}

// run cuts pieces off text, which starts with "[", and off what follows it. It
// returns the text that is in no piece, and leaves in the queue those not emitted.
func (s *splitter[T]) run(text []byte) (rest []byte, err error) {
	window := 2 * min(runtime.GOMAXPROCS(0), 8)
	current, valid, end := &piece[T]{text: text}, true, false
	// A guess that finds no boundary in this much text does not fit the list.
	for valid && !end && len(current.text) < 64*pieceSize {
		if comma := s.lastBoundary(current.text); comma > 0 {
			current = s.cut(current, comma)
		}
		current.text = slices.Grow(current.text, max(len(current.text), pieceSize/2))
		if current.text, end, err = s.src.fill(current.text); err == nil {
			valid, err = s.drain(window - 1)
		}
		if err != nil {
			return nil, err
		}
	}
	if valid {
		_, err = s.drain(0)
	}
	return current.text[1:], err
}

// drain emits the oldest pieces until at most keep are left, or until one is not valid.
func (s *splitter[T]) drain(keep int) (valid bool, err error) {
	for len(s.queue) > keep && err == nil {
		p := s.queue[0]
		if <-p.done != nil {
			return false, nil
		}
		s.queue, s.spare, s.emitted = s.queue[1:], append(s.spare, p), s.emitted+int64(len(p.text))
		err = s.emit(p.items, float64(s.emitted)/float64(max(s.src.Size, s.emitted)))
	}
	return true, err
}

// lastBoundary returns the index of the last comma before an opening, or -1.
func (s *splitter[T]) lastBoundary(text []byte) int {
	for {
		at := bytes.LastIndex(text, s.opening)
		if at < 0 {
			return -1
		}
		text = bytes.TrimRight(text[:at], jsonSpace)
		if before, isComma := bytes.CutSuffix(text, []byte(",")); isComma && bytes.HasSuffix(bytes.TrimRight(before, jsonSpace), []byte("}")) {
			return len(before)
		}
	}
}

const jsonSpace = " \t\r\n"

// cut starts decoding p up to comma, and returns a piece with the text after it.
func (s *splitter[T]) cut(p *piece[T], comma int) *piece[T] {
	var next *piece[T]
	if n := len(s.spare); n > 0 {
		next, s.spare = s.spare[n-1], s.spare[:n-1]
	} else {
		next = &piece[T]{text: make([]byte, 0, pieceSize)}
	}
	next.text = append(append(next.text[:0], '['), p.text[comma+1:]...)
	p.text, p.done = append(p.text[:comma], ']'), make(chan error, 1)
	s.queue = append(s.queue, p)
	go func() {
		defer close(p.done)
		clear(p.items)
		p.items = p.items[:0]
		p.done <- json.Unmarshal(p.text, &p.items)
	}()
	return next
}

func (s *splitter[T]) wait() {
	for _, p := range s.queue {
		<-p.done
	}
}
