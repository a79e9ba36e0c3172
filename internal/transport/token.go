package transport

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// probeTimeout bounds the small reads that the transport makes for itself.
// They take milliseconds, unless a daemon is down.
const probeTimeout = 2 * time.Second

func (t *Transport) withToken(ctx context.Context, x *exchange) outcome {
	if user, named := auth.UserFrom(ctx); named || t.User != "" {
		if !named {
			user = t.User
		}
		if err := CheckUser(user); err != nil {
			return outcome{failure: slurmerr.From(err)}
		}
		x.user = user
	}
	if t.Token == nil {
		return t.authenticated(ctx, x)
	}
	var err error
	if x.token, err = t.Token.Token(ctx); err != nil {
		return outcome{failure: &slurmerr.Error{Reason: slurmerr.ErrUnauthorized, Message: "getting a token: " + err.Error(), Cause: err}}
	}
	out := t.authenticated(ctx, x)
	if out.failure == nil || !errors.Is(out.failure, slurmerr.ErrUnauthorized) {
		return out
	}
	if renewer, ok := t.Token.(auth.Renewer); ok {
		renewer.Refused(x.token)
	}
	renewed, err := t.Token.Token(ctx)
	if err != nil || renewed == x.token {
		return out
	}
	// Safe for a write too: a request with a refused token has not run.
	x.token = renewed
	return t.authenticated(ctx, x)
}

// CheckUser refuses a user name that could make a call run as someone else.
func CheckUser(name string) error {
	switch {
	case strings.Trim(name, "+-0") == "":
		// Slurm would act as the token's own user, or as uid 0.
		return slurmerr.Invalid("user", "%q names no user", name)
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }):
		return slurmerr.Invalid("user", "%.80q holds a space or a control character", name)
	}
	return nil
}

// authenticated sends x. On /slurmdb and for shares, a bad token and an outage
// give the same reply, so it then shows the token to the controller.
func (t *Transport) authenticated(ctx context.Context, x *exchange) outcome {
	start := time.Now()
	out := t.withFailover(ctx, x)
	switch {
	case out.failure == nil:
		return out
	case neverConnected(out.failure):
		out.failure.Reason, out.retry = slurmerr.ErrUnavailable, true // a write too has not run
	case x.route.Operation() != "slurm_get_shares" || !slurmerr.Has(out.failure, -1),
		time.Since(start) >= slowFailure: // a token is refused at once
		return out
	}
	switch status := t.showToken(ctx, x); {
	case status == http.StatusNetworkAuthenticationRequired:
		out.failure.Reason, out.failure.Message, out.retry = slurmerr.ErrUnauthorized, "the token is wrong or expired", false
	case status == http.StatusOK && neverConnected(out.failure):
		out.failure.Message = "slurmdbd or its database is down; the controller accepts the token"
	}
	return out
}

// showToken returns the status of a small read from the controller, or 0.
func (t *Transport) showToken(ctx context.Context, x *exchange) int {
	if failed := t.probeFailed.Load(); failed != nil && time.Since(*failed) < workerHeld {
		return 0 // or these reads would pile up on a dead controller
	}
	brief, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	probe := x.probe("slurm", x.version, "licenses/")
	probe.header = x.header
	out := t.send(brief, probe, t.endpoint())
	if out.resp == nil && brief.Err() != nil && ctx.Err() == nil {
		t.probeFailed.Store(new(time.Now()))
	}
	return out.status()
}

// neverConnected tells error 7000 before a request has run from 7000 in the middle of one.
func neverConnected(failure *slurmerr.Error) bool {
	return slurmerr.Has(failure, 7000) && failure.Errors[0].Source == "openapi_get_db_conn"
}
