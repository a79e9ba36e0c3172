package reply

import (
	"bytes"
	"regexp"
	"runtime"
	"slices"
	"sync"

	json "github.com/goccy/go-json"
)

// pieceSize keeps a piece, and the decoder's copy of it, in a core's cache. Tests lower it.
var pieceSize = 128 << 10

// texts holds the buffers of pieces, between lists.
var texts = sync.Pool{New: func() any { return new([]byte) }}

// listStart matches a reply whose first key holds a list of objects, or an object whose first
// key does. It captures the text up to the list's "[", and the first object's up to its first colon.
var listStart = regexp.MustCompile(`^((?:\s*\{\s*"\w+"\s*:){1,2}\s*\[)\s*(\{\s*"\w+"\s*:)`)

// piece is a run of a list's objects, in brackets.
type piece[T any] struct {
	text  []byte
	items []T
	// valid is set, if the text is valid JSON, before done is closed.
	valid bool
	done  chan struct{}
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
	// size is how much text to read for a piece.
	size int
	// opening is how each object starts.
	opening []byte
	// stride is the length of the first object, which tells about how many a piece holds.
	stride int
	// queue holds the pieces being decoded, in order.
	queue      []*piece[T]
	spare, all []*piece[T]
}

// split passes a list's leading objects to emit, in order and in a slice that it reuses,
// with the share of the body done so far, or 0. It returns the reply without them.
// isList says whether a head, such as `{"jobs":[`, starts the wanted list.
func split[T any](src *Source, isList func(head []byte) bool, emit func(batch []T, share float64) error) ([]byte, error) {
	s := &splitter[T]{src: src, emit: emit, size: pieceSize}
	if src.Size > 0 {
		// Smaller pieces keep the cores busy on a shorter list.
		if s.size = int(min(max(src.Size/16, int64(pieceSize/8)), int64(pieceSize))); src.Size < int64(2*s.size) {
			return src.ReadAll()
		}
	}
	defer s.release()
	first := s.newPiece()
	end, err := s.fill(first)
	if end || err != nil {
		return bytes.Clone(first.text), err
	}
	start := listStart.FindSubmatch(first.text[:min(len(first.text), 256)])
	if start == nil || !isList(start[1]) {
		return src.ReadAll(first.text)
	}
	head := bytes.Clone(start[1])
	s.opening, first.text = bytes.Clone(start[2]), slices.Delete(first.text, 0, len(head)-1)
	indent, _, _ := bytes.Cut(first.text[1:], s.opening)
	s.stride = bytes.Index(first.text, slices.Concat([]byte(","), indent, s.opening))
	rest, err := s.run(first)
	if err != nil {
		return nil, err
	}
	// After a piece that failed, all the rest is decoded as one, which gives the true result.
	parts := [][]byte{head}
	for _, p := range s.queue {
		parts = append(parts, p.text[1:len(p.text)-1], []byte(","))
	}
	return src.ReadAll(append(parts, rest)...)
}

// run cuts pieces off current, which starts with "[", and off what follows it. It
// returns the text that is in no piece, and leaves in the queue those not emitted.
func (s *splitter[T]) run(current *piece[T]) (rest []byte, err error) {
	window := 4 * min(runtime.GOMAXPROCS(0), 4)
	for end := false; ; {
		if comma := s.lastBoundary(current.text); comma > 0 {
			current = s.cut(current, comma)
		}
		// A guess that finds no boundary in this much text does not fit the list.
		if end || len(current.text) >= 64*pieceSize {
			_, err = s.drain(0)
			return current.text[1:], err
		}
		if end, err = s.fill(current); err != nil {
			return nil, err
		}
		if valid, err := s.drain(window - 1); !valid || err != nil {
			return current.text[1:], err
		}
	}
}

// fill adds more of the body to p: enough for a piece, and twice as much for an object that is longer.
func (s *splitter[T]) fill(p *piece[T]) (end bool, err error) {
	size := max(s.size, 2*len(p.text))
	p.text = slices.Grow(p.text, size-len(p.text))
	filled, end, err := s.src.fill(p.text[:len(p.text):size])
	p.text = p.text[:len(filled)]
	return end, err
}

// drain emits the oldest pieces until at most keep are left, or until one is not valid.
func (s *splitter[T]) drain(keep int) (valid bool, err error) {
	for len(s.queue) > keep && err == nil {
		p := s.queue[0]
		if <-p.done; !p.valid {
			return false, nil
		}
		s.queue, s.spare, s.emitted = s.queue[1:], append(s.spare, p), s.emitted+int64(len(p.text))
		share := 0.0
		if s.src.Size >= s.emitted {
			share = float64(s.emitted) / float64(s.src.Size)
		}
		err = s.emit(p.items, share)
	}
	return true, err
}

// lastBoundary returns the index of the last comma before an opening, or -1.
func (s *splitter[T]) lastBoundary(text []byte) int {
	// bytes.LastIndex would hash every byte on its way.
	for at := len(text); at > 0; {
		if at = bytes.LastIndexByte(text[:at], '{'); at < 0 || !bytes.HasPrefix(text[at:], s.opening) {
			continue
		}
		before, isComma := bytes.CutSuffix(bytes.TrimRight(text[:at], jsonSpace), []byte(","))
		if isComma && bytes.HasSuffix(bytes.TrimRight(before, jsonSpace), []byte("}")) {
			return len(before)
		}
	}
	return -1
}

const jsonSpace = " \t\r\n"

// cut starts decoding p up to comma, and returns a piece with the text after it.
func (s *splitter[T]) cut(p *piece[T], comma int) *piece[T] {
	next := s.newPiece()
	next.text = append(append(next.text, '['), p.text[comma+1:]...)
	p.text, p.done = append(p.text[:comma], ']'), make(chan struct{})
	s.queue = append(s.queue, p)
	go func() {
		defer close(p.done)
		clear(p.items)
		if p.items = p.items[:0]; p.items == nil && s.stride > 32 {
			p.items = make([]T, 0, len(p.text)/s.stride*9/8+1)
		}
		p.valid = json.Unmarshal(p.text, &p.items) == nil
	}()
	return next
}

func (s *splitter[T]) newPiece() (p *piece[T]) {
	if n := len(s.spare); n > 0 {
		p, s.spare = s.spare[n-1], s.spare[:n-1]
	} else {
		p = &piece[T]{text: *texts.Get().(*[]byte)}
		s.all = append(s.all, p)
	}
	p.text = p.text[:0]
	return p
}

// release waits for the decoders, and hands their buffers on.
func (s *splitter[T]) release() {
	for _, p := range s.queue {
		<-p.done
	}
	for _, p := range s.all {
		texts.Put(new(p.text))
	}
}
