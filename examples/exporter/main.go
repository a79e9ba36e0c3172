// Exporter serves Slurm's queue and nodes as Prometheus gauges, from a cache, so
// that a scrape costs Slurm nothing. It also shows the client's own requests: as
// metrics, and as OpenTelemetry spans and logs.
//
//	go run .
//	go run . -server http://host:6820 -otlp http://localhost:4318
//	curl http://127.0.0.1:9341/metrics
//
// It only reads. Without -server it runs on an embedded fake.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/types"
)

var (
	server    = flag.String("server", "", "`URL` of slurmrestd (default: an embedded fake)")
	tokenFile = flag.String("token-file", "", "`file` with the JWT, which may be rotated (default: $SLURM_JWT)")
	listen    = flag.String("listen", "127.0.0.1:9341", "`address` of /metrics, which asks for no password")
	poll      = flag.Duration("poll", 10*time.Second, "time between polls")
	otlp      = flag.String("otlp", "", "`URL` of an OTLP/HTTP collector for spans and logs (default: none)")
	verbose   = flag.Bool("v", false, "print each request to Slurm")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	cfg, err := configure()
	if err != nil {
		return err
	}
	level := slog.LevelInfo
	if *verbose {
		level = slog.LevelDebug
	}
	t, err := newTelemetry(ctx, *otlp, slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.flush()) }()
	cached, metrics, err := newExporter(cfg, t, *poll)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		return err
	}
	t.log.Info("serving", "url", "http://"+listener.Addr().String()+"/metrics")

	ctx, stop := context.WithCancel(ctx)
	web := &http.Server{Handler: metrics, ReadHeaderTimeout: 10 * time.Second}
	failure := make(chan error, 1)
	go func() {
		defer stop()
		failure <- web.Serve(listener)
	}()
	err = errors.Join(cached.Start(ctx), web.Close())
	if served := <-failure; !errors.Is(served, http.ErrServerClosed) {
		return served
	}
	return err
}

// newExporter returns a cache to start, and the handler of /metrics.
func newExporter(cfg client.Config, t *telemetry, poll time.Duration) (*cache.Cache, http.Handler, error) {
	registry := prometheus.NewRegistry()
	count := countRequests(registry)
	cfg.Logger = t.log
	cfg.OnRequest = func(ctx context.Context, r client.RequestReport) {
		count(r)
		t.trace(ctx, r)
	}
	c, err := client.New(cfg)
	if err != nil {
		return nil, nil, err
	}
	cached := cache.New(c, cache.Options{PollInterval: poll, OnError: func(err error) { t.log.Error("polling Slurm", "error", err) }})
	registry.MustRegister(gauges{cached})
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return cached, mux, nil
}

func configure() (client.Config, error) {
	switch jwt := os.Getenv("SLURM_JWT"); {
	case flag.NArg() > 0:
		return client.Config{}, fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	case *poll <= 0:
		return client.Config{}, errors.New("-poll must be above 0")
	case *listen == "": // to net.Listen, that is every interface
		return client.Config{}, errors.New("-listen must not be empty")
	case *server == "":
		fmt.Fprintln(os.Stderr, "Running on the embedded fake. For real Slurm, pass -server URL and set SLURM_JWT.")
		cluster := fake.NewCluster()
		return cluster.Config(), errors.Join(cluster.Add(&types.V0044Job{}, &types.V0044Job{}), cluster.StartJob("1"))
	case *tokenFile != "":
		return client.Config{Server: *server, Token: auth.File(*tokenFile)}, nil
	case jwt != "":
		return client.Config{Server: *server, Token: auth.Static(jwt)}, nil
	}
	return client.Config{}, errors.New("give a token in -token-file or SLURM_JWT; get one with: export $(scontrol token)")
}
