package auth

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Renewer is a Provider that keeps its token. When Slurm refuses a token, the
// client calls Refused, asks for a token again, and tries once more if it differs.
type Renewer interface {
	Provider
	// Refused says that token must not be handed out again.
	Refused(token string)
}

// Cached keeps the token of a provider that is slow, such as one that runs
// `scontrol token` or asks a vault. It asks again when Slurm refuses the token,
// and when four fifths of the time to the token's expiry have passed. If that
// fails, it goes on with the old token for as long as it lasts.
func Cached(p Provider) Renewer {
	return &cached{source: p, turn: make(chan struct{}, 1)}
}

type cached struct {
	source Provider
	// turn lets one caller ask the source while the others wait, each within its context.
	turn    chan struct{}
	current atomic.Pointer[lease]
}

// lease is a token with its times, which are zero if it has no expiry.
type lease struct {
	token          string
	renew, expires time.Time
}

func (c *cached) Token(ctx context.Context) (string, error) {
	// While one caller renews a token that is still good, the others go on with it.
	if l := c.current.Load(); l != nil && (ahead(l.renew) || ahead(l.expires) && len(c.turn) > 0) {
		return l.token, nil
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	old := c.current.Load()
	if old != nil && ahead(old.renew) {
		return old.token, nil
	}
	token, err := c.source.Token(ctx)
	switch {
	case err == nil:
		c.current.Store(newLease(token))
	case old != nil && ahead(old.expires):
		return old.token, nil
	}
	return token, err
}

func (c *cached) Refused(token string) {
	if l := c.current.Load(); l != nil && l.token == token {
		c.current.CompareAndSwap(l, nil)
	}
}

func newLease(token string) *lease {
	var claims jwt.RegisteredClaims
	if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil || claims.ExpiresAt == nil {
		return &lease{token: token}
	}
	expires := claims.ExpiresAt.Time
	return &lease{token, expires.Add(-time.Until(expires) / 5), expires}
}

func ahead(t time.Time) bool { return t.IsZero() || time.Now().Before(t) }
