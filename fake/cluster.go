package fake

import (
	"fmt"
	"net/http"
	"reflect"
	"sync"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/fault"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

const clusterName = "lab"

// Cluster is an in-memory Slurm site, and the http.Handler of its slurmrestd.
type Cluster struct {
	mu       sync.Mutex
	stopped  map[Daemon]bool
	faults   fault.Injector
	versions []string
	// uids holds the Unix users.
	uids map[string]int64

	// The controller's state.
	nodes          nodeTable
	partitions     []api.V0044PartitionInfo
	partitionFlags map[string][]string
	reservations   reservationTable
	jobs           jobTable

	// Accounting's state.
	qos  qosTable
	tres []api.V0044Tres
	db   accountTables
}

// NewCluster returns the site that the package doc describes.
func NewCluster() *Cluster {
	c := &Cluster{versions: apiversion.All, stopped: map[Daemon]bool{}, uids: map[string]int64{"root": 0, "alice": 1000, "bob": 1001}}
	for _, seed := range seeds {
		seed(c)
	}
	return c
}

// Config returns the configuration of a client that reaches c as root, without a socket.
func (c *Cluster) Config() client.Config {
	return client.Config{
		Server:     "http://fake.invalid",
		Token:      auth.Static("fake-token"),
		HTTPClient: &http.Client{Transport: network{c}},
	}
}

// Client returns a client that acts as root.
func (c *Cluster) Client() client.Client {
	cl, err := client.New(c.Config())
	if err != nil {
		panic(err) // Config is constant
	}
	return cl
}

// Add puts copies of objects into the cluster, in the place of any with the
// same key. It takes states that no request could reach, such as a finished job
// or a QoS named "007", and fills in ids and Slurm's defaults.
func (c *Cluster) Add(objects ...types.Object) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, obj := range objects {
		put := putters[reflect.TypeOf(obj)]
		if put == nil || object.IsNil(obj) {
			return fmt.Errorf("fake: cannot add a %T, or a nil one", obj)
		}
		if err := put(c, obj.DeepCopyObject().(types.Object)); err != nil {
			return fmt.Errorf("fake: adding %s %q: %w", object.Kind(obj), obj.GetKey(), err)
		}
	}
	return nil
}

// AddUnixUsers makes users known to the cluster's hosts, so that jobs and reservations can name them.
func (c *Cluster) AddUnixUsers(names ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range names {
		c.addUnixUser(name)
	}
}

func (c *Cluster) addUnixUser(name string) {
	if _, known := c.uids[name]; !known {
		c.uids[name] = int64(999 + len(c.uids))
	}
}

// Each kind's file fills these in, from its init function.
var (
	seeds   []func(*Cluster)
	putters = map[reflect.Type]func(*Cluster, types.Object) error{}
)

// onNew registers what a new cluster holds of one kind. It must not depend on other kinds.
func onNew(seed func(*Cluster)) { seeds = append(seeds, seed) }

// onAdd registers how Add stores one kind. put may keep its argument.
func onAdd[P types.Object](put func(*Cluster, P) error) {
	putters[reflect.TypeFor[P]()] = func(c *Cluster, obj types.Object) error { return put(c, obj.(P)) }
}

func deref[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}
