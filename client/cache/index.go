package cache

import (
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/selection"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/types"
)

// Index finds objects of the type P by values of your own, such as an owner
// named in a job's comment. A kind's own fields need none: see [client.MatchingFields].
type Index[P types.Object] struct{ values func(P) []string }

// NewIndex returns the index by what values returns. Make it once: a cache
// keeps up every index that it has been asked by. values must depend on its
// argument alone, must not change it, and must not call the cache.
func NewIndex[P types.Object](values func(P) []string) *Index[P] { return &Index[P]{values} }

// Is keeps the objects that have the given value. It works on any client, and is fast on a cache.
func (ix *Index[P]) Is(value string) client.ListOption {
	return term{
		ListOption: client.Matching(func(obj P) bool { return slices.Contains(ix.values(obj), value) }),
		id:         ix, value: value,
		values: func(obj types.Object) []string { return ix.values(obj.(P)) },
	}
}

// indexID is the name of a field, or an *Index.
type indexID any

// term is a condition that an index can answer.
type term struct {
	client.ListOption
	id     indexID
	values func(types.Object) []string
	value  string
}

// terms returns the conditions of a query that Matcher has accepted.
func (s *store) terms(q query) []term {
	var terms []term
	for _, opt := range q.opts {
		if t, ok := opt.(term); ok {
			terms = append(terms, t)
		}
	}
	for _, selector := range q.Selectors {
		if selector == nil {
			continue
		}
		for _, r := range selector.Requirements() {
			if r.Operator != selection.NotEquals {
				field, _ := types.FieldOf(s.blank, r.Field)
				value, _ := field.Canonical(r.Value)
				terms = append(terms, term{id: r.Field, values: field.Values, value: value})
			}
		}
	}
	return terms
}

// candidates returns the objects that meet the narrowest term, in a slice that
// must not be changed. The caller holds the write lock.
func (s *store) candidates(terms []term) []types.Object {
	if len(terms) == 0 {
		if s.ordered == nil {
			s.ordered = inOrder(maps.Values(s.entries))
		}
		return s.ordered
	}
	narrowest := slices.MinFunc(terms, func(a, b term) int { return len(s.index(a).sets[a.value]) - len(s.index(b).sets[b.value]) })
	return inOrder(maps.Keys(s.index(narrowest).sets[narrowest.value]))
}

func inOrder(entries iter.Seq[*entry]) []types.Object {
	sorted := slices.SortedFunc(entries, func(a, b *entry) int { return a.rank - b.rank })
	objects := make([]types.Object, 0, len(sorted))
	for _, e := range sorted {
		if e.obj != nil {
			objects = append(objects, e.obj)
		}
	}
	return objects
}

// index returns the index for t, which it builds on first use.
func (s *store) index(t term) *index {
	ix := s.indexes[t.id]
	if ix == nil {
		ix = &index{values: t.values, sets: map[string]map[*entry]struct{}{}}
		for _, e := range s.entries {
			ix.move(e, nil, e.obj)
		}
		s.indexes[t.id] = ix
	}
	return ix
}

type index struct {
	values func(types.Object) []string
	sets   map[string]map[*entry]struct{}
}

// move files e under the values of after, in the place of those of before. Either may be nil.
func (ix *index) move(e *entry, before, after types.Object) {
	if before != nil {
		for _, v := range ix.values(before) {
			if delete(ix.sets[v], e); len(ix.sets[v]) == 0 {
				delete(ix.sets, v)
			}
		}
	}
	if after != nil {
		for _, v := range ix.values(after) {
			if ix.sets[v] == nil {
				ix.sets[v] = map[*entry]struct{}{}
			}
			ix.sets[v][e] = struct{}{}
		}
	}
}
