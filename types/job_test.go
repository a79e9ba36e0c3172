package types_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestJobOutcome(t *testing.T) {
	code := func(n int) api.V0044ProcessExitCodeVerbose {
		return api.V0044ProcessExitCodeVerbose{ReturnCode: api.Uint32(n)}
	}
	killed := api.V0044ProcessExitCodeVerbose{Signal: api.V0044ProcessExitCodeVerbose_Signal{Id: api.Uint16(9)}}
	for _, c := range []struct {
		states string
		exit   api.V0044ProcessExitCodeVerbose
		want   string // base state, flags, finished, successful, exit status
	}{
		{"", code(0), " [] false false 0 false"},
		{"RUNNING SIGNALING", code(0), "RUNNING [SIGNALING] false false 0 false"},
		{"PENDING", code(3), "PENDING [] false false 0 false"}, // requeued, with the last run's code
		{"COMPLETED", code(0), "COMPLETED [] true true 0 true"},
		{"COMPLETING COMPLETED", code(0), "COMPLETED [COMPLETING] false false 0 false"},
		{"FAILED", code(3), "FAILED [] true false 3 true"},
		{"FAILED SPECIAL_EXIT", code(3), "FAILED [SPECIAL_EXIT] false false 0 false"},
		{"CANCELLED", killed, "CANCELLED [] true false 137 true"},
		{"CANCELLED", code(0), "CANCELLED [] true false 0 false"},
		{"TIMEOUT", code(0), "TIMEOUT [] true false 0 false"},
	} {
		j := &types.V0044Job{V0044JobInfo: api.V0044JobInfo{ExitCode: c.exit}}
		for s := range strings.FieldsSeq(c.states) {
			j.JobState = append(j.JobState, api.V0044JobInfoJobState(s))
		}
		status, ok := j.ExitStatus()
		Equal(t, fmt.Sprintf("%s %v %v %v %d %v", j.BaseState(), j.StateFlags(), j.IsFinished(), j.IsSuccessful(), status, ok), c.want)

		row, record := &types.V0044JobState{}, &types.V0044JobRecord{}
		for _, s := range j.JobState {
			row.State, record.State.Current = append(row.State, s), append(record.State.Current, api.V0044JobStateCurrent(s))
		}
		want := []bool{j.IsFinished(), j.IsSuccessful(), j.HasState("FAILED")}
		Equal(t, []bool{row.IsFinished(), row.IsSuccessful(), row.HasState("FAILED")}, want)
		Equal(t, []bool{record.IsFinished(), record.IsSuccessful(), record.HasState("FAILED")}, want)
	}
}

func TestJobElapsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ago := func(d time.Duration) api.V0044Uint64NoValStruct { return api.Time(time.Now().Add(-d)) }
		j := &types.V0044Job{V0044JobInfo: api.V0044JobInfo{Nodes: "n0", StartTime: ago(time.Hour), EndTime: ago(-time.Hour)}}
		in := func(state api.V0044JobInfoJobState) time.Duration {
			j.JobState = []api.V0044JobInfoJobState{state}
			return j.Elapsed()
		}
		Equal(t, []time.Duration{in("PENDING"), in("RUNNING")}, []time.Duration{0, time.Hour})
		j.PreSusTime, j.SuspendTime, j.EndTime = api.Uint64(60), ago(10*time.Minute), ago(5*time.Minute)
		Equal(t, []time.Duration{in("SUSPENDED"), in("RUNNING"), in("FAILED")}, []time.Duration{time.Minute, 11 * time.Minute, 6 * time.Minute})
	})
}

// FuzzJobKey checks that a key is refused or comes back as it is, so that no two name one job by accident.
func FuzzJobKey(f *testing.F) {
	for _, key := range []string{"37", "37_0", "43+0", "43+1", "", "0", "037", "+37", "37_", "37_-1", "37_1_2", "37+1_2", "37.0", "4294967294", "1e3"} {
		f.Add(key)
	}
	valid := regexp.MustCompile(`^[1-9][0-9]{0,8}([_+](0|[1-9][0-9]{0,8}))?$`)
	f.Fuzz(func(t *testing.T, key string) {
		j, r := &types.V0044Job{V0044JobInfo: api.V0044JobInfo{JobId: 1}}, &types.V0044JobRecord{V0044Job: api.V0044Job{JobId: 1}}
		err, want := errors.Join(j.SetKey(types.ObjectKey(key)), r.SetKey(types.ObjectKey(key))), types.ObjectKey(key)
		if err != nil {
			want = "1"
		}
		Equal(t, []types.ObjectKey{j.GetKey(), r.GetKey()}, []types.ObjectKey{want, want})
		if len(key) < 10 || valid.MatchString(key) {
			Equal(t, err == nil, valid.MatchString(key))
		}
	})
}
