package client

import (
	"cmp"
	"context"
	"net/http"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/internal/transport"
)

// Config says how to reach slurmrestd. Only Server is required.
type Config struct {
	// Server is http://host:port, https://host:port or unix:///path/to/socket.
	// It may have a path, where a proxy serves slurmrestd under one.
	Server string
	// Token provides the JWT. Without one the client sends none, which suits a
	// proxy that adds its own.
	Token auth.Provider
	// HTTPClient replaces the client's own. It is not changed, it never follows a
	// redirect, and the limits below still hold. It cannot be used with a unix Server.
	HTTPClient *http.Client

	// Timeout bounds each request to slurmrestd, retries included. The default
	// is 2 minutes: slurmrestd takes up to a millisecond for each job it lists.
	Timeout time.Duration
	// MaxRetries is how often a request is repeated where that is safe. The
	// default is 2; a negative number means never.
	MaxRetries int
	// MaxConns is the most requests in flight; others wait. The default is 32.
	// slurmrestd accepts about 124 connections from all its callers together.
	MaxConns int
	// MaxReplyBytes is the size of the largest reply. The default is 2 GiB,
	// which admits 200,000 jobs.
	MaxReplyBytes int64

	// OnWarning receives Slurm's warnings, from the goroutine that made the call.
	// By default they are dropped.
	OnWarning func(context.Context, Warning)
}

// New returns a Client. It checks the configuration and sends nothing.
func New(cfg Config) (Client, error) {
	addr, err := transport.ParseAddress(cfg.Server)
	switch {
	case err != nil:
		return nil, slurmerr.Invalid("Config.Server", "%v", err)
	case addr.Socket != "" && cfg.HTTPClient != nil:
		return nil, slurmerr.Invalid("Config.HTTPClient", "cannot be used with a unix Server; let it dial the socket, and set Server to http://localhost")
	case cfg.Timeout < 0, cfg.MaxConns < 0, cfg.MaxReplyBytes < 0:
		return nil, slurmerr.Invalid("Config", "Timeout, MaxConns and MaxReplyBytes must not be negative")
	}
	o := transport.Options{
		HTTPClient:    cfg.HTTPClient,
		Timeout:       cmp.Or(cfg.Timeout, 2*time.Minute),
		MaxRetries:    max(cmp.Or(cfg.MaxRetries, 2), 0),
		MaxConns:      cmp.Or(cfg.MaxConns, 32),
		MaxReplyBytes: cmp.Or(cfg.MaxReplyBytes, 2<<30),
	}
	if o.HTTPClient == nil {
		o.HTTPClient = transport.NewHTTPClient(addr, o.MaxConns)
	}
	if cfg.Token != nil {
		o.Token = cfg.Token.Token
	}
	return &restClient{api: &api.Client{Server: addr.BaseURL, Client: transport.New(o)}, onWarning: cfg.OnWarning}, nil
}
