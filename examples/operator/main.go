// Operator is a Kubernetes operator that keeps Slurm's QoS equal to SlurmQos
// resources. docs/operator.md is its manual.
package main

//go:generate go tool controller-gen object crd:allowDangerousTypes=true rbac:roleName=slurm-qos-operator paths=./... output:crd:dir=config output:rbac:dir=config

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/examples/operator/api/v1alpha1"
)

var (
	server         = flag.String("server", "", "`URL` of slurmrestd (required)")
	tokenFile      = flag.String("token-file", "", "`file` with a Slurm administrator's JWT, which may be rotated (default: $SLURM_JWT)")
	poll           = flag.Duration("poll", 10*time.Second, "how often to look for drift")
	leaseNamespace = flag.String("lease-namespace", "default", "`namespace` of the lease that keeps a second operator waiting")
	metricsAddr    = flag.String("metrics", "127.0.0.1:8080", "`address` of /metrics, or 0 for none")
	probesAddr     = flag.String("probes", "127.0.0.1:8081", "`address` of /healthz and /readyz, or 0 for none")
)

func main() {
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run() error {
	slurm, err := connect()
	if err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:                 scheme,
		Metrics:                metrics.Options{BindAddress: *metricsAddr},
		HealthProbeBindAddress: *probesAddr,
		// Two operators at once could give one QoS to two resources.
		LeaderElection:                true,
		LeaderElectionID:              "slurm-qos-operator",
		LeaderElectionNamespace:       *leaseNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	ctx := ctrl.SetupSignalHandler()
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping), setUp(ctx, mgr, slurm, *poll)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func connect() (client.Client, error) {
	token := auth.File(*tokenFile)
	switch jwt := os.Getenv("SLURM_JWT"); {
	case flag.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	case *server == "":
		return nil, errors.New("-server is required; see -help")
	case *poll <= 0:
		return nil, errors.New("-poll must be above 0")
	case *tokenFile == "" && jwt == "":
		return nil, errors.New("give a token in -token-file or SLURM_JWT; get one with: export $(scontrol token)")
	case *tokenFile == "":
		token = auth.Static(jwt)
	}
	return client.New(client.Config{Server: *server, Token: token, Timeout: 30 * time.Second})
}
