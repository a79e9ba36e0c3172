package client_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/client/interceptor"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

const queueLength = 2000

// longQueue returns a cluster with jobs 1 to queueLength, of which the even ones are alice's.
func longQueue(t *testing.T) *Env {
	env := Fake(t)
	for id := range int64(queueLength) {
		job := &types.V0044Job{}
		job.JobId, job.UserName = id+1, []string{"bob", "alice"}[id%2]
		OK(t, env.Fake.Add(job))
	}
	return env
}

// withBody returns a client whose replies pass through wrap.
func withBody(env *Env, wrap func(whole []byte) io.Reader) client.Client {
	return env.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		resp, err := cluster.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		whole, err := io.ReadAll(resp.Body)
		resp.Body = io.NopCloser(wrap(whole))
		return resp, err
	})
}

type byteCounter struct{ atomic.Int64 }

func (c *byteCounter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}

func TestAllYieldsWhatListReturns(t *testing.T) {
	env := longQueue(t)
	for _, c := range []client.Client{env.Client, interceptor.NewClient(env.Client, interceptor.Funcs{})} {
		want := Must(client.Jobs(c).List(t.Context(), client.MatchingFields{"user": "alice"}))(t)
		var got []types.V0044Job
		for job, err := range client.Jobs(c).All(t.Context(), client.MatchingFields{"user": "alice"}) {
			got = append(got, *Must(job, err)(t))
		}
		Equal(t, len(got), queueLength/2)
		Equal(t, string(Must(json.Marshal(got))(t)) == string(Must(json.Marshal(want.Items))(t)), true)

		var errs []error
		for _, err := range client.Jobs(c).All(t.Context(), client.MatchingFields{"colour": "red"}) {
			errs = append(errs, err)
		}
		Equal(t, len(errs), 1)
		Is(t, errs[0], client.ErrInvalid)
	}
}

func TestAllReadsNoFurtherThanItMust(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var read byteCounter
		var size int64
		c := withBody(longQueue(t), func(whole []byte) io.Reader {
			size = int64(len(whole))
			return io.TeeReader(bytes.NewReader(whole), &read)
		})
		for job, err := range client.Jobs(c).All(t.Context()) {
			Equal(t, Must(job, err)(t).JobId, 1)
			if synctest.Wait(); read.Load() > size*3/4 {
				t.Errorf("%d of %d bytes were read ahead of the first job", read.Load(), size)
			}
			break
		}
	})
}

func TestASlowLoopOutlastsTheTimeoutAndGetsTheOnlyConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		jobs := client.Jobs(longQueue(t).NewClient(func(cfg *client.Config) { cfg.MaxConns = 1 }))
		var last int64
		for job, err := range jobs.All(t.Context()) {
			last++
			Equal(t, Must(job, err)(t).JobId, last)
			if time.Sleep(time.Second); last%500 == 1 {
				Must(jobs.Get(t.Context(), job.GetKey()))(t)
			}
		}
		Equal(t, last, queueLength)
	})
}

func TestABrokenReplyYieldsNoJobTwiceAndThenTheError(t *testing.T) {
	c := withBody(longQueue(t), func(whole []byte) io.Reader {
		return io.MultiReader(bytes.NewReader(whole[:len(whole)*9/10]), iotest.ErrReader(errors.New("reset")))
	})
	var last int64
	var failure error
	for job, err := range client.Jobs(c).All(t.Context()) {
		if failure = err; err == nil {
			last++
			Equal(t, job.JobId, last)
		}
	}
	Is(t, failure, client.ErrUnavailable)
	Equal(t, last > 0, true)
}

func TestATokenProviderMayCallAClientDuringAList(t *testing.T) {
	env := longQueue(t)
	c := env.NewClient(func(cfg *client.Config) {
		cfg.Token = auth.Func(func(ctx context.Context) (string, error) {
			resp, err := env.Client.API().SlurmV0044GetJobsWithResponse(ctx, nil)
			if err == nil && strings.Count(string(resp.Body), `"user_name"`) != queueLength {
				err = errors.New("the list's decoder took the provider's reply")
			}
			return "fake-token", err
		})
	})
	Equal(t, len(Must(client.Jobs(c).List(t.Context()))(t).Items), queueLength)
}
