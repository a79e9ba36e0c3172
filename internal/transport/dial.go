package transport

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Address is where a slurmrestd listens.
type Address struct {
	// BaseURL is what request URLs start with.
	BaseURL string
	// Socket is the path of a Unix socket, or "".
	Socket string
}

// ParseAddress reads an http, https or unix URL. Its errors never repeat the
// URL, which may hold a password.
func ParseAddress(server string) (Address, error) {
	server = strings.TrimSpace(server)
	if path, ok := strings.CutPrefix(server, "unix:"); ok && strings.Trim(path, "/") != "" {
		return Address{BaseURL: "http://localhost/", Socket: strings.TrimPrefix(path, "//")}, nil
	}
	u, err := url.Parse(server)
	switch {
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return Address{}, errors.New("want http://host:port, https://host:port or unix:///path")
	case u.User != nil:
		return Address{}, errors.New("it holds a user name, which slurmrestd refuses beside a token")
	case u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
		return Address{}, errors.New("it holds a query or a fragment")
	}
	return Address{BaseURL: strings.TrimRight(u.String(), "/") + "/"}, nil
}

// NewHTTPClient returns a client with a connection pool of its own.
func NewHTTPClient(addr Address, maxConns int) *http.Client {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	t := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialer.DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		// slurmrestd serves about 124 connections for all its callers, idle ones included.
		MaxConnsPerHost:     maxConns,
		MaxIdleConnsPerHost: (maxConns + 1) / 2,
		IdleConnTimeout:     5 * time.Second,
	}
	if addr.Socket != "" {
		t.Proxy = nil
		t.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "unix", addr.Socket)
		}
	}
	return &http.Client{Transport: t}
}
