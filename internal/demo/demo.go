// Package demo connects the example programs to a cluster: the embedded fake,
// or real Slurm if, and only if, they are given -server.
package demo

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
)

// Site is the cluster that an example runs on.
type Site struct {
	Client client.Client
	// Fake is the cluster, or nil on real Slurm.
	Fake *fake.Cluster
	Out  io.Writer
}

// Printf writes to Out.
func (s *Site) Printf(format string, args ...any) { _, _ = fmt.Fprintf(s.Out, format, args...) }

// Main parses the flags, including any that the example has defined, and calls
// run. The context ends on an interrupt, so that run can clean up.
func Main(run func(context.Context, *Site) error) {
	server := flag.String("server", "", "`URL` of slurmrestd, with the token in SLURM_JWT (default: an embedded fake)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	site, err := connect(*server)
	if err == nil {
		err = run(ctx, site)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func connect(server string) (*Site, error) {
	if flag.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	}
	if server == "" {
		fmt.Fprintln(os.Stderr, "Running on the embedded fake. For real Slurm, pass -server URL and set SLURM_JWT.")
		cluster := fake.NewCluster()
		return &Site{Client: cluster.Client(), Fake: cluster, Out: os.Stdout}, nil
	}
	token := os.Getenv("SLURM_JWT")
	if token == "" {
		return nil, errors.New("-server needs a token in SLURM_JWT; get one with: export $(scontrol token)")
	}
	c, err := client.New(client.Config{Server: server, Token: auth.Static(token)})
	return &Site{Client: c, Out: os.Stdout}, err
}
