package apiversion

import (
	"context"
	"errors"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// The versions besides Native. They sort as text.
const (
	V42 = "v0.0.42"
	V43 = "v0.0.43"
	V45 = "v0.0.45"
)

// Need is a limit that no spec shows, such as a request that older releases get wrong.
type Need struct {
	// Version is the oldest that will do, or "".
	Version string
	why     string
}

type needKey struct{}

// Require returns a context whose requests go in version or a later one, and are otherwise
// ErrUnsupported and not sent. A version stands for every release that speaks it.
func Require(ctx context.Context, version, why string) context.Context {
	return Need{version, why}.On(ctx)
}

// On is Require for a need that has a name.
func (n Need) On(ctx context.Context) context.Context { return context.WithValue(ctx, needKey{}, n) }

// TakeNeed returns the need of a request's context, and a context without it:
// a token provider or a hook may send requests of its own.
func TakeNeed(ctx context.Context) (Need, context.Context) {
	need, _ := ctx.Value(needKey{}).(Need)
	if need.Version != "" {
		ctx = Require(ctx, "", "")
	}
	return need, ctx
}

// Check returns ErrUnsupported if version is too old.
func (n Need) Check(version string) error {
	if version < n.Version {
		e := slurmerr.New(slurmerr.ErrUnsupported, "needs API %s, not %s: %s", n.Version, version, n.why)
		e.Cause = errTooOld
		return e
	}
	return nil
}

var errTooOld = errors.New("the API version is too old")

// TooOld reports whether a request was held back for its need. Any other
// ErrUnsupported, such as a redirect's, says nothing about the release.
func TooOld(err error) bool { return errors.Is(err, errTooOld) }
