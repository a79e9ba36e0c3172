package cache

import (
	"sync"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// change is one step in an object's life. before is nil where it begins, and after where it ends.
type change struct {
	key           types.ObjectKey
	before, after types.Object
}

const (
	// backlog is how far a consumer can lag before an object's changes are merged.
	backlog = 1024
	// maxBacklog, with three changes for each object, is how far it can lag at all.
	maxBacklog = 10_000
)

var errBehind = slurmerr.New(client.ErrUnavailable, "the consumer fell too far behind; watch again to get the current state")

// queue holds the changes that one consumer has yet to take.
type queue struct {
	// wants leaves out changes that the consumer's selectors rule out.
	wants func(types.Object) bool
	wake  chan struct{}

	mu      sync.Mutex
	changes []change
	// merged is the length after the last merge, and peak the most objects there have been.
	merged, peak int
	overflowed   bool
}

// push adds a change to a store of the given size. It never waits for the consumer.
func (q *queue) push(c change, size int) {
	if (c.before == nil || !q.wants(c.before)) && (c.after == nil || !q.wants(c.after)) {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.overflowed {
		return
	}
	q.changes, q.peak = append(q.changes, c), max(q.peak, size)
	if len(q.changes) > 2*q.merged+backlog {
		q.merge()
	}
	// Merging keeps each object's end, so objects that come and go still add up.
	if q.merged > 3*q.peak+maxBacklog {
		q.changes, q.overflowed = nil, true
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// merge folds each object's consecutive changes into the first, except its deletion.
func (q *queue) merge() {
	var kept []change
	open := map[types.ObjectKey]int{}
	for _, c := range q.changes {
		i, isOpen := open[c.key]
		switch {
		case c.after == nil:
			delete(open, c.key)
		case isOpen:
			kept[i].after = c.after
			continue
		default:
			open[c.key] = len(kept)
		}
		kept = append(kept, c)
	}
	q.changes, q.merged = kept, len(kept)
}

// pop returns the oldest change, if there is one.
func (q *queue) pop() (c change, ok bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.overflowed:
		return c, false, errBehind
	case len(q.changes) == 0:
		q.changes = nil
		return c, false, nil
	}
	c, q.changes[0] = q.changes[0], change{}
	q.changes = q.changes[1:]
	q.merged = min(q.merged, len(q.changes))
	return c, true, nil
}
