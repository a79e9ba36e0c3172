package cache

import (
	"cmp"
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Options tunes a [Cache]. A duration that is not positive means the default.
type Options struct {
	// PollInterval is the time between two polls of a kind. The default is 5 seconds.
	PollInterval time.Duration
	// ResyncInterval is the time between two full lists of a kind. The default is
	// 5 minutes, and the least is PollInterval.
	ResyncInterval time.Duration
	// MaxStaleness is how long after the last successful poll reads are still
	// served. The default is 1 minute, and the least is twice PollInterval.
	MaxStaleness time.Duration
	// OnError receives the error of each failed poll, possibly from several
	// goroutines at once. The cache tries again by itself.
	OnError func(error)
}

// Cache is a [client.Client] that reads from memory. It is safe for concurrent use.
type Cache struct {
	inner client.Client
	opts  Options
	clock clock
	// ctx is the context of every poll. It descends from no caller's, so that no
	// poll runs as a caller's user.
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	// stores maps the type of an object, and of its list, to a *store.
	stores sync.Map

	mu      sync.Mutex
	started bool
	inUse   []*store
}

var _ client.Client = (*Cache)(nil)

// New returns a cache in front of c. It sends nothing.
func New(c client.Client, opts Options) *Cache {
	opts.PollInterval = cmp.Or(max(opts.PollInterval, 0), 5*time.Second)
	opts.ResyncInterval = max(cmp.Or(max(opts.ResyncInterval, 0), 5*time.Minute), opts.PollInterval)
	opts.MaxStaleness = max(cmp.Or(max(opts.MaxStaleness, 0), time.Minute), 2*opts.PollInterval)
	ctx, stop := context.WithCancel(context.Background())
	return &Cache{inner: c, opts: opts, ctx: ctx, stop: stop}
}

// Start polls the kinds in use until ctx ends, then ends every watch and
// returns nil. It can be called once. It makes a Cache a controller-runtime Runnable.
func (c *Cache) Start(ctx context.Context) error {
	if err := c.begin(ctx); err != nil {
		return slurmerr.Label(err, "start", "cache", "")
	}
	<-ctx.Done()
	c.mu.Lock()
	c.stop()
	c.inUse = nil
	c.stores.Clear()
	c.mu.Unlock()
	c.running.Wait()
	return nil
}

// NeedLeaderElection returns false, so that controller-runtime starts the cache in every replica.
func (*Cache) NeedLeaderElection() bool { return false }

func (c *Cache) begin(ctx context.Context) error {
	if _, asUser := auth.UserFrom(ctx); asUser {
		return errAsUser
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.started {
		return slurmerr.New(client.ErrConflict, "it was started before")
	}
	c.started = true
	for _, s := range c.inUse {
		c.running.Go(s.poll)
	}
	return nil
}

var (
	errAsUser  = slurmerr.New(client.ErrForbidden, "the cache holds what its client's own user sees, so it cannot act as another; give that user a client and a cache")
	errStopped = slurmerr.New(client.ErrUnavailable, "the cache has stopped")
)

func (c *Cache) stopped() bool { return c.ctx.Err() != nil }

// spawn runs f in a goroutine that Start waits for, unless the cache has stopped.
func (c *Cache) spawn(f func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped() {
		return false
	}
	c.running.Go(f)
	return true
}

// lookup returns the store of an object's or a list's kind, or nil if that is not in use.
func (c *Cache) lookup(obj runtime.Object) *store {
	found, _ := c.stores.Load(reflect.TypeOf(obj))
	s, _ := found.(*store)
	return s
}

// use is lookup that begins to cache the kind, unless that cannot be done or
// the filters of its first use do not fit it.
func (c *Cache) use(obj runtime.Object, filters client.ListOptions) *store {
	if object.IsNil(obj) {
		return nil
	}
	if s := c.lookup(obj); s != nil {
		return s
	}
	blank := cacheable(obj)
	if blank == nil {
		return nil
	}
	if _, err := filters.Matcher(blank); err != nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.lookup(obj); s != nil || c.stopped() {
		return s
	}
	s := newStore(c, blank)
	c.inUse = append(c.inUse, s)
	c.stores.Store(reflect.TypeOf(blank), s)
	c.stores.Store(reflect.TypeOf(object.NewList(blank)), s)
	if c.started {
		c.running.Go(s.poll)
	}
	return s
}

// cacheable returns an empty object of an object's or a list's kind, or nil if that is never cached.
func cacheable(obj runtime.Object) types.Object {
	if object.Kind(obj) == "" {
		return nil
	}
	list, isList := obj.(types.ObjectList)
	if !isList {
		list = object.NewList(obj.(types.Object))
	}
	blank := object.New(list)
	if kinds[object.Kind(blank)].uncached {
		return nil
	}
	return blank
}

// tick orders what happens in one cache. Slurm's objects have no version, so all
// that is known of a reply is that it shows a moment between two ticks.
type tick uint64

type clock struct{ last atomic.Uint64 }

// now returns a tick later than any before it.
func (c *clock) now() tick { return tick(c.last.Add(1)) }
