//go:build slurm && !race

package faultmatrix

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/fault"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// The reply repeats a job as slurmrestd printed it, since Slurm takes minutes to list so many.
func TestTheDefaultLimitAdmits200000Jobs(t *testing.T) {
	onSite(t, func(s *site) {
		defer debug.FreeOSMemory()
		var one struct{ Jobs []json.RawMessage }
		OK(t, json.Unmarshal(Must(s.Client.API().SlurmV0044GetJobWithResponse(t.Context(), string(s.submit(Name("job"))), nil))(t).Body, &one))
		job := string(one.Jobs[0])
		if t.Logf("a job is %d bytes", len(job)); len(job) < 7000 {
			t.Fatal("the job is not pretty-printed, so the test proves nothing")
		}
		const jobs = 200_000
		c := answering(t, 0, http.StatusOK, func(ctx context.Context) io.Reader {
			all := io.LimitReader(fault.Repeat(ctx, job+",\n    "), int64(len(job)+6)*jobs-6)
			return io.MultiReader(strings.NewReader(`{"jobs": [`), all, strings.NewReader("]}"))
		})
		Equal(t, len(Must(client.Jobs(c).List(t.Context()))(t).Items), jobs)
	})
}

func TestTheDefaultLimitEndsAnEndlessReply(t *testing.T) {
	defer debug.FreeOSMemory()
	c := answering(t, 0, http.StatusOK, func(ctx context.Context) io.Reader { return fault.Repeat(ctx, " ") })
	within(t, 2<<30+64<<20, "listing", func() { says(t, Err(client.Jobs(c).List(t.Context())), "MaxReplyBytes") })
}
