// Package reply decodes slurmrestd's replies and tells success from failure.
package reply

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"

	json "github.com/goccy/go-json"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Redact removes a token from text that came from the other side.
func Redact(text, token string) string {
	// A shorter one is no secret, and would match inside ordinary words.
	if len(token) < 6 {
		return text
	}
	return strings.ReplaceAll(text, token, "[token]")
}

// Envelope is the part that every reply shares. Embed it beside the payload.
type Envelope struct {
	Errors   []api.V0044OpenapiError   `json:"errors"`
	Warnings []api.V0044OpenapiWarning `json:"warnings"`
}

func (e *Envelope) envelope() *Envelope { return e }

type enveloped[R any] interface {
	*R
	envelope() *Envelope
}

type warnKey struct{}

// WithWarnings returns a context whose replies pass their warnings to warn, which may be nil.
func WithWarnings(ctx context.Context, warn func(api.V0044OpenapiWarning)) context.Context {
	return context.WithValue(ctx, warnKey{}, warn)
}

// Warn passes a warning to the context's handler.
func Warn(ctx context.Context, w api.V0044OpenapiWarning) {
	if warn, _ := ctx.Value(warnKey{}).(func(api.V0044OpenapiWarning)); warn != nil {
		warn(w)
	}
}

// Decode takes the results of a generated client method and decodes the reply
// as an R. The result is never nil: failed replies can carry data too, such as
// the id of a job that was submitted in spite of the error.
func Decode[R any, P enveloped[R]](resp *http.Response, err error) (*R, error) {
	out := new(R)
	if err != nil {
		return out, err
	}
	body := resp.Body.(*Body)
	if body.tooWide(reflect.TypeFor[R]()) {
		tooLarge := &slurmerr.Error{Message: ErrTooLarge.Error(), Cause: ErrTooLarge, StatusCode: resp.StatusCode}
		if body.write {
			tooLarge.Reason = slurmerr.ErrOutcomeUnknown
		}
		return out, cmp.Or(body.Failure, tooLarge)
	}
	decodeErr := json.Unmarshal(body.data, out)
	if decodeErr != nil {
		out = new(R)
	}
	env := P(out).envelope()
	for _, w := range env.Warnings {
		w.Description = Redact(w.Description, body.token)
		Warn(resp.Request.Context(), w)
	}
	if body.Failure != nil {
		return out, body.Failure
	}
	if len(env.Errors) > 0 {
		failure, _ := Judge(resp, body)
		return out, failure
	}
	if decodeErr != nil {
		return out, Broken(body.write, "the reply (%s) is not Slurm's JSON: %.200s",
			Redact(resp.Header.Get("Content-Type"), body.token), Redact(decodeErr.Error(), body.token))
	}
	return out, nil
}

// Check is Decode for a reply whose payload does not matter.
func Check(resp *http.Response, err error) error {
	_, err = Decode[Envelope](resp, err)
	return err
}

// Broken returns the error for a 200 that makes no sense, such as one without its payload.
func Broken(write bool, format string, args ...any) *slurmerr.Error {
	e := slurmerr.New(slurmerr.ErrUnavailable, format, args...)
	if write {
		e.Reason = slurmerr.ErrOutcomeUnknown
	}
	e.StatusCode = http.StatusOK
	return e
}
