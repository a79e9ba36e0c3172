package faultmatrix

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// findJob returns the first job that was submitted under a name, or nil.
func findJob(ctx context.Context, c client.Client, name string) (*types.V0044Job, error) {
	list, err := client.Jobs(c).List(ctx, client.MatchingFields{"name": name}, client.SkipCache)
	if err != nil || len(list.Items) == 0 {
		return nil, err
	}
	return new(slices.MinFunc(list.Items, func(a, b types.V0044Job) int { return cmp.Compare(a.JobId, b.JobId) })), nil
}

// runOnce runs at most one job under a name. After any error, call it again.
func runOnce(ctx context.Context, c client.Client, name string, req api.V0044JobSubmitReq) (*types.V0044Job, error) {
	job, err := findJob(ctx, c, name)
	if err == nil && job == nil {
		req.Job.Name, req.Job.Hold = &name, new(true)
		if _, err = client.Jobs(c).Create(ctx, req); err == nil {
			job, err = findJob(ctx, c, name) // an earlier try may have arrived in the meantime
		}
	}
	if job == nil || !job.Hold {
		return job, err
	}
	return client.Jobs(c).Release(ctx, job.GetKey())
}

func TestTheManualShowsTheTestedRecipe(t *testing.T) {
	source := string(Must(os.ReadFile("submit_test.go"))(t))
	recipe := source[strings.Index(source, "// findJob"):strings.Index(source, "\nfunc Test")]
	if !strings.Contains(string(Must(os.ReadFile("../../docs/errors.md"))(t)), recipe) {
		t.Errorf("docs/errors.md lacks:\n%s", recipe)
	}
}

func TestFindingOutWhetherASubmitMadeAJob(t *testing.T) {
	onSite(t, func(s *site) {
		ctx := s.t.Context()
		for f, made := range map[fake.Fault]bool{fake.RequestLost: false, fake.LoginPage: false, fake.ReplyLost: true, fake.GatewayTimeout: true} {
			name := Name("job")
			c, mend := s.spoiled(f, fake.Writes)
			Is(s.t, Err(client.Jobs(c).Create(ctx, heldJob(name))), client.ErrOutcomeUnknown)
			Equal(s.t, Must(findJob(ctx, c, name))(s.t) != nil, made)
			mend()
			if f == fake.ReplyLost { // accounting, for when the controller has forgotten the job
				Must(client.Jobs(s.Client).DeleteMatching(ctx, client.MatchingFields{"name": name}))(s.t)
				Eventually(s.t, "the job's record", func() bool {
					return len(Must(client.JobRecords(s.Client).List(ctx, client.MatchingFields{"name": name}))(s.t).Items) == 1
				})
			}
		}
	})
}

func (s *site) releasedNamed(name string) (keys []types.ObjectKey) {
	for _, j := range s.jobsNamed(name) {
		if !j.Hold {
			keys = append(keys, j.GetKey())
		}
	}
	return keys
}

func TestRunOnceWhateverIsLost(t *testing.T) {
	onSite(t, func(s *site) {
		for _, f := range []fake.Fault{fake.RequestLost, fake.ReplyLost} {
			for from, hit := 0, true; hit; from++ {
				name, tr := Name("job"), &trial{from: from, spoiledWrites: map[string]int{}}
				c, mend := s.spoiled(f, tr.spoils)
				_, err := runOnce(s.t.Context(), c, name, heldJob(""))
				mend()
				hit = errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrOutcomeUnknown)
				Equal(s.t, hit, tr.hit)
				job := Must(runOnce(s.t.Context(), s.Client, name, heldJob("")))(s.t)
				Equal(s.t, len(s.jobsNamed(name)), 1)
				s.submit(name) // a copy that arrives late
				Equal(s.t, Must(runOnce(s.t.Context(), s.Client, name, heldJob("")))(s.t).GetKey(), job.GetKey())
				Equal(s.t, s.releasedNamed(name), []types.ObjectKey{job.GetKey()})
			}
		}
	})
}
