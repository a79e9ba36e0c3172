package conformance

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// record returns a job's record once accounting has heard of its end.
func (l *jobLab) record(key types.ObjectKey) (r *types.V0044JobRecord) {
	l.t.Helper()
	Eventually(l.t, "the record of "+string(key), func() bool {
		r, _ = client.JobRecords(l.Client).Get(l.t.Context(), key)
		return r != nil && r.IsFinished()
	})
	return r
}

func TestJobRecords(t *testing.T) {
	l, ctx, name := newJobLab(t), t.Context(), Name("rec")
	records := client.JobRecords(l.Client)
	failed := l.create(l.jobs, l.request("sleep 2; exit 3", jobDesc{Name: &name})).GetKey()
	passed := l.create(client.Jobs(l.As("alice")), l.request("true", jobDesc{Name: &name})).GetKey()
	neverEligible := l.submit(jobDesc{Name: &name, Hold: new(true)})
	l.exits(failed, 3)
	l.exits(passed, 0)
	OK(t, l.jobs.Delete(ctx, neverEligible))

	r := l.record(failed)
	Equal(t, fmt.Sprint(r.Kind, r.BaseState(), exitStatusOf(r.ExitStatus()), r.Nodes, r.Steps[0].Step.Id), fmt.Sprint("JobRecordFAILED3n0", failed, ".batch"))
	Equal(t, l.record(passed).IsSuccessful(), true)
	_, started := l.record(neverEligible).Started()
	Equal(t, started, false)

	submitted, _ := r.Submitted()
	ended, _ := r.Ended()
	var open time.Time
	all := jobKeys(failed, passed, neverEligible)
	for i, c := range []struct {
		filter []client.ListOption
		want   []types.ObjectKey
	}{
		{nil, all},
		{[]client.ListOption{client.During(submitted, open)}, all},
		{[]client.ListOption{client.During(open, submitted.Add(-time.Second))}, nil},
		{[]client.ListOption{client.During(ended.Add(time.Hour), open)}, nil},
		{[]client.ListOption{client.During(submitted, submitted), client.MatchingFields{"state": "failed"}}, jobKeys(failed)},
		{[]client.ListOption{client.During(ended, open), client.MatchingFields{"state": "FAILED"}}, jobKeys(failed)},
		{[]client.ListOption{client.MatchingFields{"state": "CANCELLED"}}, jobKeys(neverEligible)},
		{[]client.ListOption{client.MatchingFields{"state": "RUNNING"}}, nil},
		{[]client.ListOption{client.MatchingFields{"user": "alice"}}, jobKeys(passed)},
		{[]client.ListOption{client.MatchingFields{"user": "nosuch"}}, nil},
		{[]client.ListOption{client.MatchingFields{"user": "alice,root"}}, nil},
		{[]client.ListOption{client.MatchingFields{"account": "Root", "node": "n0"}}, jobKeys(failed)},
		{[]client.ListOption{client.MatchingFields{"account": "null"}}, nil},
		{[]client.ListOption{client.MatchingFields{"qos": "NORMAL", "user": "root"}}, jobKeys(failed, neverEligible)},
		{[]client.ListOption{client.MatchingFields{"qos": "1"}}, nil},
		{[]client.ListOption{client.MatchingFields{"id": string(passed)}}, jobKeys(passed)},
	} {
		list := Must(records.List(ctx, append(c.filter, client.MatchingFields{"name": name})...))(t)
		Equal(t, fmt.Sprint(i, sortedJobKeys(list.Items)), fmt.Sprint(i, c.want))
	}
	inWindow := Must(records.List(ctx, client.During(ended, ended), client.MatchingFields{"name": name, "user": "root", "node": "n0"}))(t)
	Equal(t, inWindow.Items[0].Time, r.Time) // not cut to the window
	Is(t, Err(records.List(ctx, client.During(ended.Add(time.Hour), ended))), client.ErrInvalid)
	Is(t, Err(l.jobs.List(ctx, client.During(submitted, open))), client.ErrInvalid)

	text := `it's "quoted" \ é; 100%`
	change := api.V0044JobModify{Extra: new("x"), Comment: api.V0044JobModify_Comment{Job: &text}}
	change.DerivedExitCode.ReturnCode, change.Tres.Allocated = api.Uint32(7), api.MustParseTres("energy=5")
	r, err := records.Update(ctx, failed, change)
	l.Needs(t, V44, err)
	OK(t, err)
	Equal(t, fmt.Sprint(r.Comment.Job, r.Extra, r.DerivedExitCode.ReturnCode), text+"x7")
	if l.Real() {
		Equal(t, l.Run("sacct", "-nPX", "-j", string(failed), "-o", "DerivedExitCode,Comment"), "7:0|"+text)
	}
	r = Must(records.Update(ctx, failed, api.V0044JobModify{Extra: new(""), DerivedExitCode: r.DerivedExitCode}))(t)
	Equal(t, fmt.Sprint(r.Comment.Job, r.Extra, r.DerivedExitCode.ReturnCode), text+"7")
	Is(t, Err(records.Update(ctx, failed, api.V0044JobModify{Wckey: new("untracked")})), client.ErrInvalid)
	Is(t, Err(records.Update(ctx, "9999999", change)), client.ErrNotFound)
	byAlice := client.JobRecords(l.As("alice"))
	Is(t, Err(byAlice.Update(ctx, failed, api.V0044JobModify{Extra: new("hers")})), client.ErrForbidden)
	Equal(t, Must(byAlice.Update(ctx, passed, api.V0044JobModify{Extra: new("hers")}))(t).Extra, "hers")
}

func TestJobRecordsOfAnArray(t *testing.T) {
	l, ctx := newJobLab(t), t.Context()
	records := client.JobRecords(l.Client)
	id := l.create(l.jobs, l.request("true", jobDesc{Array: new("1-2")})).GetKey()
	l.exits(id, 0)
	extras := func() []string { return []string{l.record(id + "_1").Extra, l.record(id + "_2").Extra} }
	Equal(t, extras(), []string{"", ""})
	_, err := records.Update(ctx, id, api.V0044JobModify{Extra: new("last")}) // as it stands, Slurm would change both
	l.Needs(t, V44, err)
	OK(t, err)
	Equal(t, extras(), []string{"", "last"})
	Must(records.Update(ctx, id+"_1", api.V0044JobModify{Extra: new("all")}, client.WholeJob))(t)
	Equal(t, extras(), []string{"all", "all"})
}

func TestJobWaitAfterPurge(t *testing.T) {
	l := newJobLab(t)
	key := l.create(l.jobs, l.request("exit 5", jobDesc{Name: new("purged")})).GetKey()
	l.exits(key, 5)
	want := Must(l.jobs.Wait(t.Context(), key))(t)
	// Slurm purges after minutes, so the controller is asked for an id that it never had.
	forgetful := l.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if strings.HasPrefix(r.URL.Path, "/slurm/") {
			r = r.Clone(r.Context())
			r.URL.Path, r.URL.RawPath = "/slurm/"+l.Version()+"/job/9999999", ""
		}
		return cluster.RoundTrip(r)
	})
	summary := func(j *types.V0044Job) string {
		return fmt.Sprint(j.Kind, j.GetKey(), j.Name, j.UserName, j.JobState, exitStatusOf(j.ExitStatus()), j.Nodes, j.StartTime, j.EndTime)
	}
	Equal(t, summary(Must(client.Jobs(forgetful).Wait(t.Context(), key))(t)), summary(want))
}

func TestJobRequeued(t *testing.T) {
	l, name := newJobLab(t), Name("again")
	key := l.submit(jobDesc{Name: &name})
	l.start(key)
	if l.Real() {
		l.Run("scontrol", "requeue", string(key))
	} else {
		OK(t, l.Fake.RequeueJob(key))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	Is(t, Err(l.jobs.Wait(ctx, key)), context.DeadlineExceeded)
	Eventually(t, "the first run's end", func() bool { return !l.get(key).HasState("COMPLETING") })
	Equal(t, l.get(key).RestartCnt, 1)
	OK(t, l.jobs.Delete(t.Context(), key))
	Equal(t, l.record(key).BaseState(), "CANCELLED")
	list := Must(client.JobRecords(l.Client).List(t.Context(), client.MatchingFields{"name": name}))(t)
	Equal(t, fmt.Sprint(len(list.Items), list.Items[0].BaseState()), "1CANCELLED")
}
