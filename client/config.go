package client

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/internal/transport"
)

// Config says how to reach slurmrestd. Only Server is required. Printing or
// logging a Config shows no secret.
type Config struct {
	// Server is http://host:port, https://host:port or unix:///path/to/socket.
	// It may have a path, where a proxy serves slurmrestd under one.
	Server string
	// Fallbacks are further addresses of the same cluster. The client moves on
	// when one does not answer, and stays with the one that does.
	Fallbacks []string
	// Token provides the JWT. Without one the client sends none, which suits a
	// proxy that adds its own.
	Token auth.Provider
	// User makes every call act as that Unix user, as [auth.AsUser] does for one.
	User string
	// APIVersion pins one of "v0.0.42" to "v0.0.45". By default the client speaks
	// v0.0.44, or the closest version that the server knows. What that version
	// lacks is [ErrUnsupported], before anything is sent.
	APIVersion string

	// TLS names a private CA and a client certificate.
	TLS TLSConfig
	// HTTPClient replaces the client's own. It is not changed, it never follows a
	// redirect, and the limits below still hold. It cannot go with TLS or a unix address.
	HTTPClient *http.Client

	// Timeout bounds each request to slurmrestd, retries included. The default
	// is 2 minutes: slurmrestd takes up to a millisecond for each job it lists.
	Timeout time.Duration
	// MaxRetries is how often a request is repeated where that is safe. The
	// default is 2; a negative number means never.
	MaxRetries int
	// MaxConns is the most requests in flight; others wait. Those to one daemon
	// may take three quarters of them. The default is 32. slurmrestd accepts
	// about 124 connections from all its callers together.
	MaxConns int
	// MaxReplyBytes is the size of the largest reply. The default is 2 GiB,
	// which admits 200,000 jobs.
	MaxReplyBytes int64
	// RateLimiter is waited for before each attempt. A *rate.Limiter of
	// golang.org/x/time fits, and so does a limiter of client-go.
	RateLimiter interface{ Wait(context.Context) error }

	// Logger receives each request at level Debug and Slurm's warnings at Info.
	// By default nothing is logged.
	Logger *slog.Logger
	// OnRequest is called when a request has ended, for metrics and traces.
	OnRequest func(context.Context, RequestReport)
	// OnWarning receives Slurm's warnings, before the call that got them returns.
	OnWarning func(context.Context, Warning)
}

// New returns a Client. It checks the configuration and sends nothing.
func New(cfg Config) (Client, error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	o := transport.Options{
		HTTPClient:    deref(cfg.HTTPClient),
		Token:         cfg.Token,
		User:          cfg.User,
		APIVersion:    cfg.APIVersion,
		Timeout:       cmp.Or(cfg.Timeout, 2*time.Minute),
		MaxRetries:    max(cmp.Or(cfg.MaxRetries, 2), 0),
		MaxConns:      cmp.Or(cfg.MaxConns, 32),
		MaxReplyBytes: cmp.Or(cfg.MaxReplyBytes, 2<<30),
		Observe:       observed(cfg.OnRequest, cfg.Logger, logRequest),
	}
	if cfg.RateLimiter != nil {
		o.RateLimit = cfg.RateLimiter.Wait
	}
	tlsConfig, err := cfg.TLS.load()
	if err != nil {
		return nil, slurmerr.Invalid("Config.TLS", "%v", err)
	}
	for i, server := range append([]string{cfg.Server}, cfg.Fallbacks...) {
		endpoint, err := transport.NewEndpoint(server, cfg.HTTPClient, tlsConfig, o.MaxConns)
		switch {
		case err != nil && i == 0:
			return nil, slurmerr.Invalid("Config.Server", "%v", err)
		case err != nil:
			return nil, slurmerr.Invalid(fmt.Sprintf("Config.Fallbacks[%d]", i-1), "%v", err)
		}
		o.Endpoints = append(o.Endpoints, endpoint)
	}
	return &restClient{
		api:       &api.Client{Server: o.Endpoints[0].BaseURL(), Client: transport.New(o)},
		onWarning: observed(cfg.OnWarning, cfg.Logger, logWarning),
		patience:  min(maxPatience, o.Timeout/10),
	}, nil
}

func (cfg Config) check() error {
	switch {
	case cfg.Timeout < 0, cfg.MaxConns < 0, cfg.MaxReplyBytes < 0:
		return slurmerr.Invalid("Config", "Timeout, MaxConns and MaxReplyBytes must not be negative")
	case cfg.HTTPClient != nil && cfg.TLS != TLSConfig{}:
		return slurmerr.Invalid("Config.TLS", "cannot go with HTTPClient, whose own Transport decides about TLS")
	case cfg.APIVersion != "" && !slices.Contains(apiversion.All, cfg.APIVersion):
		return slurmerr.Invalid("Config.APIVersion", "%q is not one of %s", cfg.APIVersion, strings.Join(apiversion.All, ", "))
	case cfg.User != "":
		return transport.CheckUser(cfg.User)
	}
	return nil
}

// String shows where the client connects and as whom, and no secret.
func (cfg Config) String() string {
	var servers []string
	for _, server := range append([]string{cfg.Server}, cfg.Fallbacks...) {
		if strings.ContainsAny(server, "@?#") {
			server = "[hidden]"
		}
		servers = append(servers, server)
	}
	return fmt.Sprintf("client.Config{Server: %q, Token: %T, User: %q, APIVersion: %q}", strings.Join(servers, ","), cfg.Token, cfg.User, cfg.APIVersion)
}

// GoString is String, so that %#v shows no secret either.
func (cfg Config) GoString() string { return cfg.String() }

// LogValue is String, for log/slog.
func (cfg Config) LogValue() slog.Value { return slog.StringValue(cfg.String()) }
