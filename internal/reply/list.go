package reply

import (
	"bytes"
	"context"
	"math"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"

	json "github.com/goccy/go-json"

	"github.com/slurmclient/slurm-client/types"
)

// Sink takes the body of a 200 while it arrives, so that the transport need not hold it all.
type Sink interface {
	// Consume reads the body and returns what is left to decode. Each attempt calls it anew.
	Consume(*Source) ([]byte, error)
	// Repeatable reports whether another attempt can still take this one's place.
	Repeatable() bool
	take() bool
}

type sinkKey struct{}

// TakeSink returns the sink of a request's context, or nil. It gives each out
// once, because a token provider or a hook may send requests on that context too.
func TakeSink(ctx context.Context) Sink {
	if sink, ok := ctx.Value(sinkKey{}).(Sink); ok && sink.take() {
		return sink
	}
	return nil
}

// Sieve sees a list's objects before they are kept.
type Sieve struct {
	// Keep reports whether the list gets an object. It must not hold on to its argument.
	Keep func(types.Object) bool
	// HandsOn says that Keep passes objects to the caller, so that none may come twice.
	HandsOn bool
	// Used says that a List has put its objects through the sieve.
	Used bool
}

// Sift returns the objects that a sieve keeps, in the memory of objects. A nil sieve keeps all.
func Sift[T any](s *Sieve, objects []T) []T {
	if s == nil {
		return objects
	}
	s.Used = true
	kept := 0
	for i := range objects {
		if !s.Keep(any(&objects[i]).(types.Object)) {
			continue
		}
		if kept != i {
			objects[kept] = objects[i]
		}
		kept++
	}
	return objects[:kept]
}

// List is Decode for a reply that may hold a long list, which items points to.
// It decodes while the body arrives. sieve may be nil.
func List[R, T any, P enveloped[R]](ctx context.Context, items func(*R) *[]T, sieve *Sieve,
	send func(context.Context) (*http.Response, error),
) (*R, error) {
	sink := &listSink[R, T]{items: items, sieve: sieve}
	out, err := Decode[R, P](send(context.WithValue(ctx, sinkKey{}, sink)))
	last := items(out)
	if err != nil || *last == nil {
		return out, err
	}
	if *last = Sift(sieve, *last); sink.kept != nil {
		*last = append(sink.kept, *last...)
	}
	return out, nil
}

type listSink[R, T any] struct {
	items func(*R) *[]T
	sieve *Sieve
	kept  []T
	seen  int64
	taken atomic.Bool
}

func (s *listSink[R, T]) take() bool { return !s.taken.Swap(true) }

func (s *listSink[R, T]) Repeatable() bool { return s.seen == 0 || s.sieve == nil || !s.sieve.HandsOn }

func (s *listSink[R, T]) Consume(src *Source) ([]byte, error) {
	s.kept, s.seen = nil, 0
	most := mostObjects(src.Limit, reflect.TypeFor[T]())
	return split(src, s.isList, func(batch []T, share float64) error {
		if s.seen += int64(len(batch)); s.seen > most {
			return ErrTooLarge
		}
		s.keep(Sift(s.sieve, batch), share, most)
		return nil
	})
}

// keep adds a batch to the list. share is how much of the body is done, or 0 if that is unknown.
func (s *listSink[R, T]) keep(batch []T, share float64, most int64) {
	if n := len(s.kept) + len(batch); n > cap(s.kept) {
		room := 2 * n
		if share > 0 && (n >= 256 || share >= 0.05) && int64(n) == s.seen {
			// Room for the whole list at the rate so far, which saves copying it as it grows.
			// A larger sample needs less margin.
			rest := float64(n) * (1/share - 1) * (1 + 1.5/math.Sqrt(float64(n)))
			room = n + max(int(min(rest, float64(most))), n/8)
		}
		s.kept = append(make([]T, 0, room), s.kept...)
	}
	s.kept = append(s.kept, batch...)
}

func (s *listSink[R, T]) isList(head []byte) bool {
	empty := new(R)
	ends := bytes.Repeat([]byte("}"), bytes.Count(head, []byte("{")))
	return json.Unmarshal(slices.Concat(head, []byte("]"), ends), empty) == nil && *s.items(empty) != nil
}
