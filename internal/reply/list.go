package reply

import (
	"context"
	"net/http"
	"reflect"
	"slices"

	json "github.com/goccy/go-json"
)

// Sink takes the body of a 200 while it arrives, so that the transport need not hold it all.
type Sink interface {
	// Consume reads the body and returns what is left to decode. Each attempt calls it anew.
	Consume(*Source) ([]byte, error)
	// Repeatable reports whether another attempt can still take this one's place.
	Repeatable() bool
}

type sinkKey struct{}

// SinkFrom returns the sink of a request's context, or nil.
func SinkFrom(ctx context.Context) Sink {
	sink, _ := ctx.Value(sinkKey{}).(Sink)
	return sink
}

// Sieve sees a list's objects, a batch at a time, before they are kept.
type Sieve[T any] struct {
	// Keep returns the part of a batch to keep. It may rearrange the batch, but not hold on to it.
	Keep func([]T) []T
	// HandsOn says that Keep passes objects to the caller, so that no batch may come twice.
	HandsOn bool
}

// List is Decode for a reply that may hold a long list, which items points to.
// It decodes while the body arrives. sieve may be nil.
func List[R, T any, P enveloped[R]](ctx context.Context, items func(*R) *[]T, sieve *Sieve[T],
	send func(context.Context) (*http.Response, error),
) (*R, error) {
	sink := &listSink[R, T]{items: items, sieve: sieve}
	out, err := Decode[R, P](send(context.WithValue(ctx, sinkKey{}, sink)))
	last := items(out)
	if err != nil || *last == nil {
		return out, err
	}
	switch kept := sink.sift(*last); {
	case sink.kept != nil:
		*last = append(sink.kept, kept...)
	case len(kept) < len(*last):
		*last = append([]T{}, kept...)
	}
	return out, nil
}

type listSink[R, T any] struct {
	items func(*R) *[]T
	sieve *Sieve[T]
	kept  []T
	seen  int64
}

func (s *listSink[R, T]) Repeatable() bool { return s.seen == 0 || s.sieve == nil || !s.sieve.HandsOn }

func (s *listSink[R, T]) sift(batch []T) []T {
	if s.sieve == nil {
		return batch
	}
	return s.sieve.Keep(batch)
}

func (s *listSink[R, T]) Consume(src *Source) ([]byte, error) {
	s.kept, s.seen = nil, 0
	// A few bytes can stand for a large object, so the limit holds for the objects too.
	most := max(src.Limit, 64<<20) / int64(reflect.TypeFor[T]().Size())
	rest, err := split(src, s.isList, func(batch []T, share float64) error {
		if s.seen += int64(len(batch)); s.seen > most {
			return ErrTooLarge
		}
		batch = s.sift(batch)
		if total := len(s.kept) + len(batch); total > cap(s.kept) {
			// Room for the whole list at the rate so far, which saves copying it as it grows.
			expected := min(int64(float64(total)/share*1.05), most)
			if src.Size <= 0 || int64(total) < s.seen {
				expected = 0 // no size to go by, or a filter that may keep little
			}
			s.kept = slices.Grow(s.kept, max(int(expected), total+total/2)-len(s.kept))
		}
		s.kept = append(s.kept, batch...)
		return nil
	})
	if err == nil && s.seen+int64(len(rest))/2 > most && s.seen+longestList(rest) > most {
		return nil, ErrTooLarge
	}
	return rest, err
}

func (s *listSink[R, T]) isList(head []byte) bool {
	empty := new(R)
	return json.Unmarshal(slices.Concat(head, []byte("]}")), empty) == nil && *s.items(empty) != nil
}

// longestList counts the entries of a reply's longest list without keeping them.
func longestList(reply []byte) (n int64) {
	var lists map[string][]struct{}
	_ = json.Unmarshal(reply, &lists) // keys that hold no list give errors, and are passed over
	for _, list := range lists {
		n = max(n, int64(len(list)))
	}
	return n
}
