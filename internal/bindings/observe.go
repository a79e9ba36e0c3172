package bindings

import (
	"net/http"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// AfterWrite returns an API that calls done when a write has ended, however it
// ended, and before its caller hears of that.
func (a *API) AfterWrite(done func(*http.Request, *http.Response, error)) *API {
	raw := *a.Raw
	raw.Client = observed{next: raw.Client, done: done}
	return New(&raw, a.OnWarning)
}

// IsWrite reports whether a request changes anything. Slurm reconfigures on a GET.
func IsWrite(req *http.Request) bool {
	return req.Method != http.MethodGet || strings.HasSuffix(req.URL.Path, "/reconfigure/")
}

type observed struct {
	next api.HttpRequestDoer
	done func(*http.Request, *http.Response, error)
}

func (o observed) Do(req *http.Request) (*http.Response, error) {
	resp, err := o.next.Do(req)
	if IsWrite(req) {
		o.done(req, resp, err)
	}
	return resp, err
}
