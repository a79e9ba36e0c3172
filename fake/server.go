package fake

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/slurmclient/slurm-client/internal/fault"
)

// maxRequestBytes is slurmrestd's limit.
const maxRequestBytes = 50 << 20

// request is what a handler needs of an HTTP request.
type request struct {
	// user is whom the request acts as.
	user    string
	version string
	// name is the path's parameter, as Slurm reads it.
	name  string
	query url.Values
	body  []byte
}

// A handler runs with the cluster locked, and its reply is encoded before the lock is released.
type handler func(*Cluster, *request) response

var routes = map[string]handler{}

// on registers a route such as "GET slurmdb/qos/{}": no version, no trailing slash.
func on(route string, h handler) { routes[route] = h }

// withBody decodes the request's body for a handler.
func withBody[B any](h func(*Cluster, *request, *B) response) handler {
	return func(c *Cluster, r *request) response {
		body := new(B)
		if err := json.Unmarshal(r.body, body); err != nil {
			if !json.Valid(r.body) {
				return plain(http.StatusBadRequest, "Unable to parse the request body")
			}
			return failure(http.StatusInternalServerError, 9202, "Unable to convert Data type", err.Error())
		}
		return h(c, r, body)
	}
}

// ServeHTTP answers as slurmrestd does. See [Token] for whom a request acts as.
func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	fault.Serve(w, r, network{c})
}

// inProcess is the transport of the fake's own clients.
type inProcess struct{ cluster *Cluster }

func (t inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
		var err error
		if body, err = io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1)); err != nil {
			return nil, err
		}
	}
	c := t.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped[Slurmrestd] {
		return nil, errRefused
	}
	reply := c.serve(r, body)
	contentType, data := reply.encode()
	return &http.Response{
		Status: fmt.Sprintf("%d %s", reply.status, http.StatusText(reply.status)), StatusCode: reply.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: r,
		Header: http.Header{"Content-Type": {contentType}}, ContentLength: int64(len(data)), Body: io.NopCloser(bytes.NewReader(data)),
	}, nil
}

func (c *Cluster) serve(r *http.Request, body []byte) response {
	route, version, name := c.match(r)
	user, auth := authenticate(r.Header)
	switch {
	case len(body) > maxRequestBytes:
		return plain(http.StatusRequestEntityTooLarge, "Request body too large")
	case auth == missing:
		return plain(http.StatusUnauthorized, "Authentication does not apply to request")
	case route == "":
		return plain(http.StatusNotFound, "Unable to find requested URL endpoint: the fake does not serve "+r.Method+" "+r.URL.Path)
	case len(body) > 0 && r.URL.RawQuery != "":
		return plain(http.StatusBadRequest, "A request cannot have both a query and a body")
	}
	if reply, failed := c.outage(route, auth == refused); failed {
		return reply
	}
	return routes[route](c, &request{user: user, version: version, name: name, query: r.URL.Query(), body: body})
}

// match returns the route of a request, or "", its version and its path parameter.
func (c *Cluster) match(r *http.Request) (route, version, name string) {
	path := r.URL.EscapedPath()
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	if len(parts) < 3 || !c.serves(r, parts[1]) || strings.ContainsAny(path, "+,") {
		return "", "", ""
	}
	prefix := r.Method + " " + parts[0] + "/"
	if route = prefix + strings.Join(parts[2:], "/"); routes[route] != nil {
		return route, parts[1], ""
	}
	if len(parts) == 3 {
		return "", "", ""
	}
	name, err := url.PathUnescape(parts[3])
	parts[3] = "{}"
	if route = prefix + strings.Join(parts[2:], "/"); err != nil || routes[route] == nil {
		return "", "", ""
	}
	return route, parts[1], retype(name)
}

var (
	integerLike = regexp.MustCompile(`^([0-9]+|0[xX][0-9a-fA-F]+)$`)
	floatLike   = regexp.MustCompile(`^-?[0-9]+\.?[0-9]*([eE][+-]?[0-9]+)?$`)
)

// retype reads text as a typed value and prints it again, as Slurm does with a path segment.
func retype(s string) string {
	switch lower := strings.ToLower(s); {
	case lower == "null", strings.HasPrefix(s, "~"):
		return ""
	case lower == "true", lower == "yes", lower == "on", lower == "y", lower == "t":
		return "true"
	case lower == "false", lower == "no", lower == "off", lower == "n", lower == "f":
		return "false"
	case integerLike.MatchString(s):
		base := 10
		if strings.HasPrefix(lower, "0x") {
			base = 0
		}
		n, _ := strconv.ParseInt(s, base, 64)
		return strconv.FormatInt(n, 10)
	case floatLike.MatchString(s):
		f, _ := strconv.ParseFloat(s, 64)
		return strconv.FormatFloat(f, 'f', 6, 64)
	}
	return s
}
