package bindings

import (
	"net/http"
	"net/url"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/reply"
)

// AfterWrite returns an API that calls done when a write has ended, and before
// its caller hears of that. done gets the error that the reply stands for, if its status is not 200.
func (a *API) AfterWrite(done func(apiversion.Route, error)) *API {
	raw := *a.Raw
	o := observed{next: raw.Client, done: done}
	if base, err := url.Parse(raw.Server); err == nil {
		o.base = base.EscapedPath()
	}
	raw.Client = o
	return New(&raw, a.OnWarning)
}

type observed struct {
	next api.HttpRequestDoer
	base string
	done func(apiversion.Route, error)
}

func (o observed) Do(req *http.Request) (*http.Response, error) {
	resp, err := o.next.Do(req)
	route := apiversion.Parse(req.Method, strings.TrimPrefix(req.URL.EscapedPath(), o.base))
	if !route.Writes() {
		return resp, err
	}
	outcome := err
	if err == nil && resp.StatusCode != http.StatusOK {
		if body, ok := resp.Body.(*reply.Body); ok {
			outcome, _ = reply.Judge(resp, body)
		}
	}
	o.done(route, outcome)
	return resp, err
}
