package transport

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// recheckAfter is how long an older version is trusted before a request that it
// cannot carry asks whether the server has been upgraded.
const recheckAfter = time.Minute

// versionState is the version that the server was found to speak, or nil for the native one.
type versionState = atomic.Pointer[found]

type found struct {
	version string
	at      time.Time
}

// withVersion sends x in the pinned version, or in one that the server knows.
// It looks for one only after a 404, so a native server costs no extra request.
func (t *Transport) withVersion(ctx context.Context, x *exchange) outcome {
	x.need, ctx = apiversion.TakeNeed(ctx)
	version, recheck := t.versionFor(x, apiversion.Native), false
	if known := t.version.Load(); known != nil && t.APIVersion == "" {
		version = t.versionFor(x, known.version)
		recheck = time.Since(known.at) > recheckAfter && x.check(version) != nil
	}
	out := t.inVersion(ctx, x, version)
	if !recheck && !noRoute(out) {
		return out
	}
	spoken, failure := t.negotiate(ctx, x, x.route.API)
	if failure != nil {
		return outcome{failure: failure}
	}
	if spoken != "" {
		t.version.Store(&found{spoken, time.Now()})
		if other := t.versionFor(x, spoken); other != version {
			// Safe for a write too: a request without a route has not run.
			out = t.inVersion(ctx, x, other)
		}
	}
	if noRoute(out) {
		out.failure.Message = t.whyNoRoute(ctx, x, spoken)
	}
	return out
}

// versionFor returns the version for x on a server whose best is spoken. Only one
// that speaks the native version may have a later one too.
func (t *Transport) versionFor(x *exchange, spoken string) string {
	if spoken == apiversion.Native {
		spoken = max(spoken, x.route.Needs(), x.need.Version)
	}
	return cmp.Or(t.APIVersion, spoken)
}

func (x *exchange) check(version string) error {
	return cmp.Or(x.route.Check(version, x.query, x.body), x.need.Check(version))
}

func (t *Transport) inVersion(ctx context.Context, x *exchange, version string) outcome {
	if err := x.check(version); err != nil {
		return outcome{failure: slurmerr.From(err)}
	}
	x.version = version
	return t.withRetries(ctx, x)
}

// noRoute tells an unknown path from a missing job, whose 404 has an error number.
func noRoute(out outcome) bool {
	return out.status() == http.StatusNotFound && len(out.failure.Errors) == 0
}

// negotiate returns the best version in which the server has the API, or "".
func (t *Transport) negotiate(ctx context.Context, x *exchange, api string) (string, *slurmerr.Error) {
	for _, version := range apiversion.All {
		// Pings answer at once, whatever the daemons' state.
		switch out := t.withRetries(ctx, x.probe(api, version, "ping/")); {
		case noRoute(out):
		case out.failure == nil, len(out.failure.Errors) > 0:
			return version, nil
		default:
			return "", out.failure
		}
	}
	return "", nil
}

// whyNoRoute explains a 404. spoken is the version in which the server has x's API, or "".
func (t *Transport) whyNoRoute(ctx context.Context, x *exchange, spoken string) string {
	if spoken != "" {
		return "the server has no endpoint for " + x.route.Operation() + " in API " + x.version
	}
	if x.route.API == "slurmdb" {
		if controller, _ := t.negotiate(ctx, x, "slurm"); controller != "" {
			return "the cluster has no accounting, or slurmrestd runs without its slurmdbd plugin"
		}
	}
	return "the server speaks none of API v0.0.42 to v0.0.45 under /" + x.route.API + "; check Config.Server"
}
