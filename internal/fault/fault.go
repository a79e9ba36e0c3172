// Package fault spoils HTTP exchanges as networks and proxies do. The fake and
// the proxy that tests put before real Slurm share it.
package fault

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Fault is one way in which an exchange goes wrong.
type Fault string

// The faults. Package fake documents them.
const (
	RequestLost     Fault = "request lost"
	LoginPage       Fault = "login page"
	Redirect        Fault = "redirect"
	TooManyRequests Fault = "too many requests"
	ReplyLost       Fault = "reply lost"
	ReplyCut        Fault = "reply cut"
	ReplyStalled    Fault = "reply stalled"
	ReplyEndless    Fault = "reply endless"
	NoReply         Fault = "no reply"
	BadGateway      Fault = "bad gateway"
	GatewayTimeout  Fault = "gateway timeout"
)

// spoiler gives what the client sees. resp and body are the true reply, if the request arrived.
type spoiler func(r *http.Request, resp *http.Response, body []byte) (*http.Response, error)

type effect struct {
	arrives bool
	reply   spoiler
}

var effects = map[Fault]effect{
	RequestLost:     {false, dropped},
	LoginPage:       {false, page(http.StatusOK, nil)},
	Redirect:        {false, page(http.StatusTemporaryRedirect, http.Header{"Location": {"/login"}})},
	TooManyRequests: {false, page(http.StatusTooManyRequests, http.Header{"Retry-After": {"1"}})},
	ReplyLost:       {true, dropped},
	ReplyCut:        {true, halved(func(context.Context) error { return io.ErrUnexpectedEOF })},
	ReplyStalled:    {true, halved(stall)},
	ReplyEndless:    {true, endless},
	NoReply:         {true, silent},
	BadGateway:      {true, page(http.StatusBadGateway, nil)},
	GatewayTimeout:  {true, page(http.StatusGatewayTimeout, nil)},
}

func (e effect) apply(r *http.Request, next http.RoundTripper) (*http.Response, error) {
	if !e.arrives {
		if r.Body != nil {
			_ = r.Body.Close()
		}
		return e.reply(r, nil, nil)
	}
	resp, err := next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(resp.Body)
	if _ = resp.Body.Close(); err != nil {
		return nil, err
	}
	return e.reply(r, resp, body)
}

func dropped(*http.Request, *http.Response, []byte) (*http.Response, error) { return nil, io.EOF }

func silent(r *http.Request, _ *http.Response, _ []byte) (*http.Response, error) {
	return nil, stall(r.Context())
}

func stall(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// page answers as a proxy does, in HTML.
func page(status int, extra http.Header) spoiler {
	line := fmt.Sprintf("%d %s", status, http.StatusText(status))
	text := "<html><body><h1>" + line + "</h1></body></html>\n"
	return func(r *http.Request, _ *http.Response, _ []byte) (*http.Response, error) {
		header := http.Header{"Content-Type": {"text/html"}}
		for key := range extra {
			header.Set(key, extra.Get(key))
		}
		return &http.Response{
			Status: line, StatusCode: status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: r,
			Header: header, ContentLength: int64(len(text)), Body: io.NopCloser(strings.NewReader(text)),
		}, nil
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// halved gives half the body, and then the error of end.
func halved(end func(context.Context) error) spoiler {
	return func(r *http.Request, resp *http.Response, body []byte) (*http.Response, error) {
		if len(body) == 0 { // such as a 304, which is whole once its header is there
			return nil, end(r.Context())
		}
		rest := readerFunc(func([]byte) (int, error) { return 0, end(r.Context()) })
		resp.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body[:len(body)/2]), rest))
		return resp, nil
	}
}

func endless(r *http.Request, resp *http.Response, body []byte) (*http.Response, error) {
	if len(body) == 0 {
		resp.Status, resp.StatusCode = "200 OK", http.StatusOK
	}
	resp.ContentLength = -1
	resp.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), Repeat(r.Context(), " ")))
	return resp, nil
}

// Repeat reads as text over and over, until ctx ends.
func Repeat(ctx context.Context, text string) io.Reader {
	block, at := strings.Repeat(text, 1+(32<<10)/len(text)), 0
	return readerFunc(func(p []byte) (int, error) {
		n := copy(p, block[at:])
		at = (at + n) % len(block)
		return n, ctx.Err()
	})
}
