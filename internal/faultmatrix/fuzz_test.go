package faultmatrix

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// verbs returns every verb of every kind, each with what makes the objects that it needs.
func verbs() map[string]func(*site) write {
	all := writes()
	for name := range reads("") {
		all[name] = func(s *site) write {
			job := s.submit("job")
			OK(s.t, s.Fake.StartJob(job))
			return write{run: reads(job)[name]}
		}
	}
	return all
}

const token = "s3cret-t0ken"

// tamper runs a verb on the fake while edit changes its replies, and checks what no reply may cause.
func tamper(t *testing.T, prepare func(*site) write, edit func(nth int, resp *http.Response, body []byte) []byte) {
	synctest.Test(t, func(t *testing.T) {
		s, nth := &site{Env: Fake(t), t: t}, -1
		w := prepare(s)
		s.Config.Token = auth.Static(token)
		c := s.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
			resp := Must(cluster.RoundTrip(r))(t)
			nth++
			body := edit(nth, resp, Must(io.ReadAll(resp.Body))(t))
			resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			return resp, nil
		})
		deadline := time.Now().Add(2 * time.Second)
		ctx, cancel := context.WithDeadline(t.Context(), deadline)
		defer cancel()
		err := w.run(ctx, c)
		s.overrun("the call", deadline, w.grace)
		if _, ours := errors.AsType[*client.Error](err); err != nil && (!ours || strings.Contains(err.Error(), token)) {
			t.Errorf("got the error %v (%T)", err, err)
		}
		time.Sleep(time.Hour) // for an allocation's request
	})
}

// FuzzReplies puts a status and a body in the place of one reply, or of all from that one on.
func FuzzReplies(f *testing.F) {
	all := verbs()
	names := sorted(all)
	for i := range names {
		f.Add(uint8(i), uint8(0), true, uint16(200), `{"job_id":1,"statistics":{},"shares":{"shares":[{}]},"pings":[null],"jobs":[{},null],"qos":[{}]}`)
		f.Add(uint8(i), uint8(1), false, uint16(500), `{"errors":[{"error_number":-1,"description":"`+token+`"}],"warnings":[null]}`)
	}
	f.Fuzz(func(t *testing.T, verb, from uint8, onwards bool, status uint16, text string) {
		tamper(t, all[names[int(verb)%len(names)]], func(nth int, resp *http.Response, body []byte) []byte {
			if at := int(from % 8); nth < at || nth > at && !onwards {
				return body
			}
			resp.StatusCode = int(status)
			return []byte(text)
		})
	})
}

var (
	// simpleValue matches a string, a number or a truth value after its key, or a list or an object that holds no other.
	simpleValue = regexp.MustCompile(`"\w+":("[^"]*"|-?[0-9]+|true|false|\[[^\[\]]*\]|\{[^{}]*\})`)
	key         = regexp.MustCompile(`"\w+":`)
	oddValues   = []string{`null`, `""`, `"1_[2-"`, `0`, `-1`, `4294967294`, `9223372036854775807`, `[]`, `[null]`, `[{}]`, `[""]`, `{}`}
)

// mangle drops a few keys of a true reply, or gives them odd values. That keeps it close enough to get past the decoder.
func mangle(r *rand.Rand, body []byte) []byte {
	for range 1 + r.IntN(4) {
		keys := key.FindAllIndex(body, -1)
		if len(keys) == 0 {
			break
		}
		at := keys[r.IntN(len(keys))]
		if v := simpleValue.FindSubmatchIndex(body[at[0]:]); v != nil && v[0] == 0 && r.IntN(2) == 0 {
			body = slices.Concat(body[:at[1]], []byte(oddValues[r.IntN(len(oddValues))]), body[at[0]+v[1]:])
		} else {
			body = slices.Concat(body[:at[0]], []byte(`"unknown":`), body[at[1]:])
		}
	}
	return body
}

// FuzzMangledReplies reaches the code behind the decoder, which expects the fields that Slurm always sends.
func FuzzMangledReplies(f *testing.F) {
	all := verbs()
	names := sorted(all)
	for i := range 5 * len(names) {
		f.Add(uint8(i%len(names)), uint64(i))
	}
	f.Fuzz(func(t *testing.T, verb uint8, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		tamper(t, all[names[int(verb)%len(names)]], func(_ int, _ *http.Response, body []byte) []byte {
			if r.IntN(3) > 0 && len(body) > 0 {
				return mangle(r, body)
			}
			return body
		})
	})
}
