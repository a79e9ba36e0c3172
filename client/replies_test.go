package client_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

const (
	secret   = "s3cret-t0ken"
	jsonType = "application/json"
)

func canned(status int, contentType, body string) *http.Response {
	return &http.Response{
		StatusCode: status, Header: http.Header{"Content-Type": {contentType}},
		ContentLength: int64(len(body)), Body: io.NopCloser(strings.NewReader(body)),
	}
}

// replying returns a client that gets the same reply to every request.
func replying(t testing.TB, status int, contentType, body string) client.Client {
	return Must(client.New(client.Config{
		Server: "http://slurm.invalid", Token: auth.Static(secret), MaxRetries: -1,
		HTTPClient: &http.Client{Transport: RoundTripFunc(func(*http.Request) (*http.Response, error) {
			return canned(status, contentType, body), nil
		})},
	}))(t)
}

func numbered(n int) string {
	return fmt.Sprintf(`{"qos":[],"errors":[{"error_number":%d,"description":"about %s"}]}`, n, secret)
}

func TestFailedReplies(t *testing.T) {
	unknown, unavailable := client.ErrOutcomeUnknown, client.ErrUnavailable
	for _, c := range []struct {
		status            int
		contentType, body string
		read, write       error
		reads, writes     int // attempts
	}{
		{511, jsonType, numbered(1007), client.ErrUnauthorized, client.ErrUnauthorized, 1, 1},
		{401, "text/plain", "bad token " + secret, client.ErrUnauthorized, client.ErrUnauthorized, 1, 1},
		{404, "text/plain", "Unable to find requested URL", client.ErrUnsupported, client.ErrUnsupported, 1, 1},
		{422, jsonType, numbered(2002), client.ErrForbidden, client.ErrForbidden, 1, 1},
		{500, jsonType, numbered(2002), client.ErrForbidden, client.ErrForbidden, 1, 1},
		{500, jsonType, numbered(9202), client.ErrInvalid, client.ErrInvalid, 1, 1},
		{200, jsonType, numbered(0), client.ErrInvalid, client.ErrInvalid, 1, 1},
		{204, "", "", client.ErrConflict, client.ErrConflict, 1, 1},
		{307, "", "", client.ErrUnsupported, client.ErrUnsupported, 1, 1},
		{303, "", "", client.ErrUnsupported, unknown, 1, 1},
		{403, jsonType, numbered(1), unavailable, unavailable, 1, 1},
		{502, jsonType, numbered(1800), unavailable, unavailable, 3, 3},
		{429, "text/html", "<html>", unavailable, unavailable, 3, 3},
		{502, jsonType, numbered(7000), unavailable, unknown, 3, 1},
		{504, jsonType, numbered(5004), unavailable, unknown, 3, 1},
		{500, jsonType, numbered(-1), unavailable, unknown, 3, 1},
		{500, jsonType, numbered(104), unavailable, unknown, 3, 1},
		{502, "text/html", "<html>" + secret, unavailable, unknown, 3, 1},
		{200, "text/html", "<html>" + secret, unavailable, unknown, 1, 1},
		{200, jsonType, `{"qos":[{"name":"nor`, unavailable, unknown, 1, 1},
		{200, jsonType, "", unavailable, unknown, 1, 1},
		{200, jsonType, `{"x":` + strings.Repeat("[", 1e6), unavailable, unknown, 1, 1},
	} {
		t.Run(fmt.Sprintf("%d %.50s", c.status, c.body), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				for method, want := range map[string]error{http.MethodGet: c.read, http.MethodPost: c.write} {
					e, attempts := Fake(t), 0
					e.Config.Token = auth.Static(secret)
					qos := client.Qos(e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
						if r.Method != method {
							return cluster.RoundTrip(r)
						}
						if !strings.HasSuffix(r.URL.Path, "/ping/") { // the search for another API version
							attempts++
						}
						return canned(c.status, c.contentType, c.body), nil
					}))
					_, err := qos.Update(t.Context(), "normal", api.V0044Qos{Priority: api.Uint32(1)})
					Is(t, err, want)
					Equal(t, attempts, map[string]int{http.MethodGet: c.reads, http.MethodPost: c.writes}[method])
					if text := fmt.Sprintf("%v %#v", err, err); strings.Contains(text, secret) {
						t.Errorf("the error holds the token: %s", text)
					}
				}
			})
		})
	}
}

func TestAReplyWithoutItsListIsNeitherEmptyNorNotFound(t *testing.T) {
	for _, body := range []string{`{}`, `null`, `{"errors":[],"warnings":[]}`, `{"qos":null}`} {
		qos := client.Qos(replying(t, 200, jsonType, body))
		Is(t, Err(qos.List(t.Context())), client.ErrUnavailable)
		Is(t, Err(qos.Get(t.Context(), "gpu")), client.ErrUnavailable)
	}
}

func TestAnErrorsTextStaysShort(t *testing.T) {
	body := `{"errors":[` + strings.Repeat(`{"error_number":9202,"description":"bad"},`, 999) + `{"error_number":9202}]}`
	_, err := client.Qos(replying(t, 422, jsonType, body)).List(t.Context())
	e, _ := errors.AsType[*client.Error](err)
	Equal(t, len(e.Errors), 1000)
	Equal(t, len(err.Error()) < 500 && strings.Contains(err.Error(), "and 990 more"), true)
}
