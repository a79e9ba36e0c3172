package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Endpoint is one slurmrestd and the way to it.
type Endpoint struct {
	base *url.URL
	next http.RoundTripper
}

// BaseURL returns what the URLs of requests start with.
func (e Endpoint) BaseURL() string { return e.base.String() }

// NewEndpoint reads an http, https or unix URL. Without a client of the caller's,
// it gets a connection pool of its own. Errors never repeat the URL, which may hold a password.
func NewEndpoint(server string, own *http.Client, tlsConfig *tls.Config, maxConns int) (Endpoint, error) {
	base, socket, err := parseAddress(strings.TrimSpace(server))
	switch {
	case err != nil:
		return Endpoint{}, err
	case tlsConfig != nil && base.Scheme != "https":
		return Endpoint{}, errors.New("it is not https, so Config.TLS would protect nothing")
	case own == nil:
		return Endpoint{base, newPool(socket, tlsConfig, maxConns)}, nil
	case socket != "":
		return Endpoint{}, errors.New("a unix address cannot go with HTTPClient; let that dial the socket, and use http://localhost")
	}
	return Endpoint{base, cmp.Or(own.Transport, http.DefaultTransport)}, nil
}

func parseAddress(server string) (base *url.URL, socket string, err error) {
	if path, ok := strings.CutPrefix(server, "unix:"); ok && strings.Trim(path, "/") != "" {
		return &url.URL{Scheme: "http", Host: "localhost", Path: "/"}, strings.TrimPrefix(path, "//"), nil
	}
	u, err := url.Parse(strings.TrimRight(server, "/") + "/")
	switch {
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return nil, "", errors.New("want http://host:port, https://host:port or unix:///path")
	case u.User != nil:
		return nil, "", errors.New("it holds a user name, which slurmrestd refuses beside a token")
	case u.RawQuery != "" || u.Fragment != "":
		return nil, "", errors.New("it holds a query or a fragment")
	}
	return u, "", nil
}

func newPool(socket string, tlsConfig *tls.Config, maxConns int) *http.Transport {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	t := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialer.DialContext,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: 10 * time.Second,
		// slurmrestd serves about 124 connections for all its callers, idle ones included.
		MaxConnsPerHost:     maxConns,
		MaxIdleConnsPerHost: maxConns,
		IdleConnTimeout:     5 * time.Second,
	}
	if socket != "" {
		t.Proxy = nil
		t.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "unix", socket)
		}
	}
	return t
}
