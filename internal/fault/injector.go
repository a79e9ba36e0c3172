package fault

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// Injector holds the faults that are switched on. Its zero value has none.
type Injector struct {
	mu    sync.Mutex
	rules []*rule
}

type rule struct {
	effect effect
	match  func(*http.Request) bool
	once   bool
}

// Add spoils the requests that match, or only the first of them, until remove is
// called. A nil match selects all. It panics if f is none of the package's faults.
func (in *Injector) Add(f Fault, match func(*http.Request) bool, once bool) (remove func()) {
	e, known := effects[f]
	if !known {
		panic(fmt.Sprintf("there is no fault %q", f))
	}
	added := &rule{e, match, once}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.rules = append(in.rules, added)
	return func() { in.remove(added) }
}

// remove reports whether the rule was still there.
func (in *Injector) remove(r *rule) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	at := slices.Index(in.rules, r)
	if at >= 0 {
		in.rules = slices.Concat(in.rules[:at], in.rules[at+1:]) // a copy, since Send reads without the lock
	}
	return at >= 0
}

// Send passes r to next, through the oldest fault that matches it.
func (in *Injector) Send(r *http.Request, next http.RoundTripper) (*http.Response, error) {
	in.mu.Lock()
	rules := in.rules
	in.mu.Unlock()
	for _, rule := range rules {
		if (rule.match == nil || rule.match(r)) && (!rule.once || in.remove(rule)) {
			return rule.effect.apply(r, next)
		}
	}
	return next.RoundTrip(r)
}

// Serve puts what next answers on the wire, and drops the connection where that fails.
func Serve(w http.ResponseWriter, r *http.Request, next http.RoundTripper) {
	resp, err := next.RoundTrip(r)
	if err != nil {
		panic(http.ErrAbortHandler) // net/http's way to drop a connection
	}
	defer func() { _ = resp.Body.Close() }()
	for _, key := range []string{"Content-Type", "Location", "Retry-After"} {
		w.Header()[key] = resp.Header[key]
	}
	if resp.ContentLength >= 0 {
		w.Header().Set("Content-Length", strconv.FormatInt(resp.ContentLength, 10))
	}
	w.WriteHeader(resp.StatusCode)
	// A body that ends short of its Content-Length makes net/http drop the connection.
	_, _ = io.Copy(flushing{w}, resp.Body)
}

// flushing lets the first part of a body out before the rest stalls.
type flushing struct{ w http.ResponseWriter }

func (f flushing) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	_ = http.NewResponseController(f.w).Flush() // a failure shows in the next write
	return n, err
}
