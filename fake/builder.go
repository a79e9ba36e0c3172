package fake

import (
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/interceptor"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/types"
)

// ClientBuilder builds a client on a fake cluster.
type ClientBuilder struct {
	cluster *Cluster
	objects []types.Object
	funcs   []interceptor.Funcs
}

// NewClientBuilder returns a builder for a client on a new cluster.
func NewClientBuilder() *ClientBuilder { return &ClientBuilder{} }

// WithCluster uses the given cluster, which the test can then drive.
func (b *ClientBuilder) WithCluster(c *Cluster) *ClientBuilder {
	b.cluster = c
	return b
}

// WithObjects adds objects to the cluster, as [Cluster.Add] does.
func (b *ClientBuilder) WithObjects(objects ...types.Object) *ClientBuilder {
	b.objects = append(b.objects, objects...)
	return b
}

// WithLists adds the items of lists to the cluster.
func (b *ClientBuilder) WithLists(lists ...types.ObjectList) *ClientBuilder {
	for _, list := range lists {
		b.WithObjects(object.Objects(list)...)
	}
	return b
}

// WithInterceptorFuncs puts funcs around the client's verbs, and around any given earlier.
func (b *ClientBuilder) WithInterceptorFuncs(funcs interceptor.Funcs) *ClientBuilder {
	b.funcs = append(b.funcs, funcs)
	return b
}

// Build returns a client that acts as root. It panics if an object cannot be added.
func (b *ClientBuilder) Build() client.Client {
	cluster := b.cluster
	if cluster == nil {
		cluster = NewCluster()
	}
	if err := cluster.Add(b.objects...); err != nil {
		panic(err)
	}
	c := cluster.Client()
	for _, funcs := range b.funcs {
		c = interceptor.NewClient(c, funcs)
	}
	return c
}
