package testenv

import (
	"cmp"
	"net/http"

	"github.com/slurmclient/slurm-client/client"
)

// RoundTripFunc makes an http.RoundTripper of a function.
type RoundTripFunc func(*http.Request) (*http.Response, error)

// RoundTrip calls f.
func (f RoundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// Tap returns a client whose requests go through tap, which may pass them on to the cluster.
func (e *Env) Tap(tap func(r *http.Request, cluster http.RoundTripper) (*http.Response, error)) client.Client {
	next := cmp.Or(e.Config.HTTPClient, &http.Client{Transport: http.DefaultTransport}).Transport
	return e.NewClient(func(cfg *client.Config) {
		if e.newest < V44 {
			cfg.APIVersion = e.Version() // or the tap would see the search for it
		}
		cfg.HTTPClient = &http.Client{Transport: RoundTripFunc(func(r *http.Request) (*http.Response, error) { return tap(r, next) })}
	})
}
