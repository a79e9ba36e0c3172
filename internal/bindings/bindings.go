// Package bindings defines what Client.API returns. Calls beyond the five verbs
// reach the server through it, whatever wraps the client.
package bindings

import (
	"context"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// API is the generated client on the library's transport.
type API struct {
	api.ClientWithResponses
	// Raw returns undecoded replies, for package reply.
	Raw       *api.Client
	OnWarning func(context.Context, slurmerr.Warning)
}

// New returns the API around raw.
func New(raw *api.Client, onWarning func(context.Context, slurmerr.Warning)) *API {
	return &API{ClientWithResponses: api.ClientWithResponses{ClientInterface: raw}, Raw: raw, OnWarning: onWarning}
}
