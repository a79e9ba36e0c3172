// Package apiversion knows the operations of each API version, and what the
// other versions lack of v0.0.44. The table comes from hack/generate-versions.
package apiversion

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Native is the version of the generated types.
const Native = "v0.0.44"

// All lists the versions that the client speaks, the closest to Native first.
var All = []string{Native, V45, V43, V42}

type operation struct {
	name string
	// from is Native, or the version that added the operation after it.
	from string
}

// Route is a request's method and path, less the version.
type Route struct {
	// API is "slurm" or "slurmdb".
	API string
	// Rest is the escaped path after the version.
	Rest string

	key string
	op  operation
}

// Parse reads a path such as "slurm/v0.0.44/job/7".
func Parse(method, escapedPath string) Route {
	api, rest, _ := strings.Cut(escapedPath, "/")
	_, rest, _ = strings.Cut(rest, "/")
	r := Route{API: api, Rest: rest}
	segments := strings.Split(strings.TrimSuffix(rest, "/"), "/")
	for try := range min(len(segments), 2) {
		if try == 1 { // a parameter is always the second segment
			segments[1] = "{}"
		}
		key := method + " " + api + "/" + strings.Join(segments, "/")
		if op, known := operations[key]; known {
			r.key, r.op = key, op
			break
		}
	}
	return r
}

// Operation returns the spec's name for the route less the version, such as
// "slurm_get_job", or "" for a route that no version has.
func (r Route) Operation() string { return r.op.name }

// Needs returns the version that the route needs because Native lacks it, or "".
func (r Route) Needs() string {
	if r.op.from == Native {
		return ""
	}
	return r.op.from
}

// Writes reports whether the route changes anything. Two GETs do.
func (r Route) Writes() bool {
	return !strings.HasPrefix(r.key, "GET ") || r.key == "GET slurm/reconfigure" || r.key == "GET slurm/job/{}/requeue"
}

// Check returns ErrUnsupported if a request uses an endpoint, a field or an enum
// value that version lacks. Slurm would drop the last two and run the rest.
func (r Route) Check(version, rawQuery string, body []byte) error {
	lacking := lacks[version][r.key]
	if slices.Contains(lacking, "") || r.Needs() != "" && r.Needs() != version {
		return slurmerr.New(slurmerr.ErrUnsupported, "API %s has no operation %s", version, r.op.name)
	}
	if len(lacking) == 0 {
		return nil
	}
	used := map[string]bool{}
	var tree any
	_ = json.Unmarshal(body, &tree) // Slurm refuses a body that is not JSON
	flatten("body", tree, used)
	query, _ := url.ParseQuery(rawQuery)
	for key, values := range query {
		for _, value := range values {
			flatten("query."+key, value, used)
		}
	}
	for _, feature := range lacking {
		if used[feature] {
			_, name, _ := strings.Cut(feature, ".")
			e := slurmerr.New(slurmerr.ErrUnsupported, "API %s lacks %s", version, name)
			field, _, _ := strings.Cut(name, "=")
			e.Fields = []string{field}
			return e
		}
	}
	return nil
}

// flatten records a request's fields and values in the table's form.
func flatten(at string, value any, used map[string]bool) {
	used[at] = true
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			flatten(at+"."+key, field, used)
		}
	case []any:
		for _, item := range v {
			flatten(at, item, used)
		}
	case string:
		used[fmt.Sprintf("%s=%.64s", at, v)] = true
	}
}
