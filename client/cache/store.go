package cache

import (
	"reflect"
	"sync"
	"time"

	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

// store holds one kind. Polls, misses and writes all feed it at once, under one
// rule: a reply is stored only if its request began after the key was last
// stored. Otherwise either may be the newer; if they differ, the key is in doubt
// until it has been read again.
type store struct {
	*Cache
	traits
	kind   string
	blank  types.Object
	copier object.Copier
	pool   object.Pool

	mu      sync.RWMutex
	entries map[types.ObjectKey]*entry
	// ordered is every object in the server's order, or nil after a change.
	ordered []types.Object
	// floor stands in for entry.stored where a key has no entry.
	floor tick
	// unseen is the last write that may have changed objects that had no entry yet.
	unseen   tick
	nextRank int
	// lastUpdate is that of the last full list.
	lastUpdate time.Time
	// rows counts each job's rows in the last list of job states.
	rows map[types.ObjectKey]int
	// rowCount is the length of that list, until the next resync.
	rowCount int

	progress [depths]progress
	flights  map[*flight]struct{}
	// refreshed is closed, and replaced, by each refresh that succeeds.
	refreshed chan struct{}
	// polled says that the poller has taken over from the readers.
	polled bool

	indexes map[indexID]*index
	queues  map[*queue]struct{}
}

type entry struct {
	// obj is never changed, so it can be used without the lock. It is nil where there is no object.
	obj types.Object
	// rank keeps lists in the server's order.
	rank int
	// asOf is when the request for obj began, and stored is when its reply was stored.
	asOf, stored tick
	// doubt is when there was last a reason to think that obj is out of date.
	doubt tick
}

func (e *entry) inDoubt() bool { return e.doubt > e.asOf }

func newStore(c *Cache, blank types.Object) *store {
	kind := object.Kind(blank)
	s := &store{
		Cache: c, traits: kinds[kind], kind: kind, blank: blank, copier: object.NewCopier(blank),
		entries: map[types.ObjectKey]*entry{}, flights: map[*flight]struct{}{},
		indexes: map[indexID]*index{}, queues: map[*queue]struct{}{}, refreshed: make(chan struct{}),
	}
	if kind == jobKind {
		s.index(byPart)
	}
	return s
}

// entry returns key's entry, which it makes if need be. The caller holds the lock.
func (s *store) entry(key types.ObjectKey) *entry {
	e := s.entries[key]
	if e == nil {
		e = &entry{stored: s.floor, rank: s.nextRank}
		s.entries[key] = e
		s.nextRank++
	}
	return e
}

// observe takes in that a request which began at began found obj, or nil, under
// key. It reports whether that was stored. The caller holds the lock.
func (s *store) observe(began tick, key types.ObjectKey, obj types.Object) bool {
	e := s.entry(key)
	changed := !equal(e.obj, obj)
	if began < e.stored {
		if changed {
			e.doubt = s.clock.now()
		}
		return false
	}
	e.asOf, e.stored = began, s.clock.now()
	if !changed {
		return true
	}
	if e.obj == nil {
		e.doubt = max(e.doubt, s.unseen)
	}
	for _, ix := range s.indexes {
		ix.move(e, e.obj, obj)
	}
	for q := range s.queues {
		q.push(change{key, e.obj, obj}, len(s.entries))
	}
	e.obj, s.ordered = obj, nil
	return true
}

func equal(a, b types.Object) bool { return a == b || reflect.DeepEqual(a, b) }

// own returns an object equal to obj that the store can keep. It does the slow
// part of observe ahead, without the write lock.
func (s *store) own(obj types.Object) types.Object {
	var held types.Object
	s.mu.RLock()
	if e := s.entries[obj.GetKey()]; e != nil {
		held = e.obj
	}
	s.mu.RUnlock()
	if equal(held, obj) {
		return held
	}
	return s.pool.Keep(obj)
}

// put takes in the answer to a request for one key: obj, or nil for none. It
// reports whether all of that was stored.
func (s *store) put(began tick, key types.ObjectKey, obj types.Object) bool {
	if s.kind == jobKind && !isRecord(key) {
		return s.putPart(began, key, obj)
	}
	var found types.ObjectKey
	if obj != nil {
		obj = s.own(obj)
		found = obj.GetKey()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := obj == nil || s.observe(began, found, obj)
	// Slurm knows other spellings of a key, and nothing is kept under those.
	if key != found && s.entries[key] != nil {
		stored = s.observe(began, key, nil) && stored
	}
	return stored
}

// replace takes in a full list.
func (s *store) replace(began tick, list types.ObjectList) {
	objects := object.Objects(list)
	listed := make(map[types.ObjectKey]bool, len(objects))
	for i, obj := range objects {
		objects[i] = s.own(obj)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, obj := range objects {
		key := obj.GetKey()
		listed[key] = true
		s.observe(began, key, obj)
		s.entries[key].rank = i - len(objects) // ahead of any that are newer than the list
	}
	for key := range s.entries {
		if !listed[key] {
			s.observe(began, key, nil)
		}
	}
	s.floor, s.lastUpdate, s.ordered = s.clock.now(), list.GetListMeta().LastUpdate, nil
}

// sweep drops the entries that only say that an object is gone. The caller holds the lock.
func (s *store) sweep() {
	for key, e := range s.entries {
		if e.obj == nil && !e.inDoubt() {
			s.floor = max(s.floor, e.stored)
			delete(s.entries, key)
		}
	}
}
