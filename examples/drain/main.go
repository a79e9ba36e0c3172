// Command drain takes a node out of service, waits for its jobs to end, and returns it.
//
//	go run ./examples/drain
//	go run ./examples/drain -server http://host:6820 -node gpu007 -for 10m
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/demo"
	"github.com/slurmclient/slurm-client/types"
)

type maintenance struct {
	node, reason string
	length       time.Duration
}

func main() {
	var m maintenance
	flag.StringVar(&m.node, "node", "", "`name` of the node to drain; required with -server")
	flag.StringVar(&m.reason, "reason", "maintenance", "`text` that sinfo shows meanwhile")
	flag.DurationVar(&m.length, "for", 0, "how long to keep the node once it is drained")
	demo.Main(m.run)
}

func (m *maintenance) run(ctx context.Context, site *demo.Site) (err error) {
	nodes, key := client.Nodes(site.Client), types.ObjectKey(m.node)
	if key == "" {
		if site.Fake == nil {
			return errors.New("on real Slurm, say which node to drain with -node")
		}
		key = "n0"
	}
	node, err := nodes.Get(ctx, key)
	if err != nil {
		return err
	}
	// Undraining it afterwards would undo someone else's decision.
	if !node.IsUsable() {
		return fmt.Errorf("%s is already out of service: %v %s", key, node.State, node.Reason)
	}

	// Deferred first, because a drain that is interrupted may still have arrived.
	defer func() { err = errors.Join(err, m.giveBack(context.WithoutCancel(ctx), site, key)) }()
	if node, err = nodes.Drain(ctx, key, m.reason); err != nil {
		return err
	}
	site.Printf("%s takes no new jobs; %d CPUs are still in use\n", key, node.AllocCpus)
	if _, err = nodes.WaitDrained(ctx, key); err != nil {
		return err
	}
	site.Printf("%s is drained; the work can start\n", key)
	select {
	case <-time.After(m.length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// giveBack undrains the node, unless it has been drained for another reason since.
func (m *maintenance) giveBack(ctx context.Context, site *demo.Site, key types.ObjectKey) error {
	nodes := client.Nodes(site.Client)
	node, err := nodes.Get(ctx, key)
	if err != nil {
		return err
	}
	if node.Reason != m.reason {
		site.Printf("%s is left as it is: %v %s\n", key, node.State, node.Reason)
		return nil
	}
	if _, err = nodes.Undrain(ctx, key); err == nil {
		site.Printf("%s is back in service\n", key)
	}
	return err
}
