// The race detector makes these slow, and their memory is not that of a real program.
//go:build !race

package faultmatrix

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/fault"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// answering returns a client whose every request gets the status, and a body of unknown length.
func answering(t testing.TB, limit int64, status int, body func(context.Context) io.Reader) client.Client {
	return Must(client.New(client.Config{
		Server: "http://slurm.invalid", MaxRetries: -1, MaxReplyBytes: limit,
		HTTPClient: &http.Client{Transport: RoundTripFunc(func(r *http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: status, ContentLength: -1, Body: io.NopCloser(body(r.Context()))}, nil
		})},
	}))(t)
}

// within fails if run allocates more than most bytes in all, which also bounds what it holds at once.
func within(t *testing.T, most uint64, what string, run func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > most {
		t.Errorf("%s: allocated %d MiB, more than %d", what, used>>20, most>>20)
	}
}

// decoders returns a verb for each way in which replies are decoded.
func decoders() map[string]call {
	all := reads("1")
	return map[string]call{
		"Job.List": all["Job.List"], "Job.All": all["Job.All"], "JobRecord.Get": all["JobRecord.Get"], "Qos.Get": all["Qos.Get"],
		"Job.Create": func(ctx context.Context, c client.Client) error { return Err(client.Jobs(c).Create(ctx, heldJob("a"))) },
		"bindings": func(ctx context.Context, c client.Client) error {
			resp, err := c.API().SlurmV0044GetJobsWithResponse(ctx, nil)
			if err == nil && resp.JSON200 == nil {
				return fmt.Errorf("status %d", resp.StatusCode())
			}
			return err
		},
	}
}

func TestEndlessRepliesAreRefused(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const limit = 4 << 20
	for _, c := range []struct {
		head, unit string
		most       uint64
	}{
		{`{"jobs":[{"name":"`, "x", 8 * limit},
		{`{"errors":[`, "{},", 8 * limit},
		{`{"unknown":`, "[", 8 * limit},
		{`{"jobs":[`, "{},", 8 * limit},
		// The objects of a list may take 64 MiB under any limit. The rest is copies as it grows, and each core's batches.
		{`{"jobs":[`, `{"job_id":1},`, 1 << 30},
	} {
		for name, run := range decoders() {
			for _, status := range []int{http.StatusOK, http.StatusInternalServerError} {
				endless := answering(t, limit, status, func(ctx context.Context) io.Reader {
					return io.MultiReader(strings.NewReader(c.head), fault.Repeat(ctx, c.unit))
				})
				within(t, c.most, fmt.Sprint(name, status, c), func() { says(t, run(t.Context(), endless), "MaxReplyBytes") })
			}
		}
	}
}

func TestDeeplyNestedRepliesAreRefused(t *testing.T) {
	// A decoder that recursed for each level would need more, and crash.
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	const depth = 1 << 20
	for _, place := range []string{
		`{"unknown":%s}`, `{"jobs":%s}`, `{"errors":[{"unknown":%s}]}`, `{"meta":%s,"jobs":[],"qos":[],"job_id":1}`,
		`{"jobs":[{"job_id":1},{"job_id":2,"unknown":%s},{"job_id":3}]}`, `{"jobs":[{"job_id":1,"time_limit":%s}]}`,
	} {
		for _, nested := range []string{
			strings.Repeat("[", depth) + strings.Repeat("]", depth), strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth),
		} {
			body := fmt.Sprintf(place, nested)
			for name, run := range decoders() {
				for _, status := range []int{http.StatusOK, http.StatusInternalServerError} {
					c := answering(t, 0, status, func(context.Context) io.Reader { return strings.NewReader(body) })
					within(t, uint64(16*len(body)), fmt.Sprint(name, status, place), func() {
						if run(t.Context(), c) == nil {
							t.Errorf("%s accepted %.40s", name, body)
						}
					})
				}
			}
		}
	}
}
