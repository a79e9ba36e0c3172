// Command extender is a kube-scheduler extender for clusters where Kubernetes and Slurm
// share nodes. It keeps a pod off each node where Slurm would not start a job of its size.
//
//	go run .
//	go run . -server http://host:6820 -partition shared -strategy spread
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/internal/demo"
)

const defaultAddress = "127.0.0.1:8888"

type options struct {
	listen, partition, strategy string
	gpuResource                 string
	config                      capacity.Config
}

func main() {
	var o options
	flag.StringVar(&o.listen, "listen", defaultAddress, "`address` to serve on; there is no authentication")
	flag.StringVar(&o.partition, "partition", "", "`name` of the partition whose rules pods follow (default: any)")
	flag.StringVar(&o.strategy, "strategy", "pack", "pack or spread")
	flag.StringVar(&o.gpuResource, "gpu-resource", "nvidia.com/gpu", "`name` under which pods ask for GPUs")
	flag.Int64Var(&o.config.MaxMemPerCPU, "max-mem-per-cpu", 0, "slurm.conf's cluster-wide MaxMemPerCPU, in `MiB`")
	demo.Main(o.run)
}

func (o *options) run(ctx context.Context, site *demo.Site) error {
	strategy, known := map[string]capacity.Strategy{"pack": capacity.Pack, "spread": capacity.Spread}[o.strategy]
	if !known {
		return fmt.Errorf("-strategy is %q; want pack or spread", o.strategy)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cached := cache.New(site.Client, cache.Options{PollInterval: time.Second})
	go func() { _ = cached.Start(ctx) }() // after it, reads go to the server
	e := &extender{
		slurm: cached, config: o.config, gpuResource: o.gpuResource,
		base: capacity.Request{Partition: o.partition, Strategy: strategy},
	}
	// A bad token or partition shows now, and not at the first pod.
	if _, err := e.fit(ctx, e.base); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}
	site.Printf("listening on http://%s\n", listener.Addr())
	server := &http.Server{Handler: e.routes(), ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
