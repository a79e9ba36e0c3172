//go:build slurm

package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func init() { generators["job"] = randomJobCalls }

// randomJobCalls keeps every job in the partition that is down, so that none starts on Slurm.
func randomJobCalls(t *testing.T, r *rand.Rand, envs []*Env) func() call {
	type site struct {
		*jobLab
		as   map[string]client.JobInterface
		made []types.ObjectKey
	}
	sites, name := map[*Env]*site{}, Name("random")
	for _, e := range envs {
		l := jobLabOn(t, e)
		sites[e] = &site{jobLab: l, as: map[string]client.JobInterface{"root": l.jobs, "alice": client.Jobs(e.As("alice")), "bob": client.Jobs(e.As("bob"))}}
	}
	var suffixes [][]types.ObjectKey // of each job that a call has tried to make
	return func() call {
		user, op := pick(r, "root", "root", "alice", "alice", "bob"), r.IntN(14)
		if len(suffixes) < 2 || op < 2 {
			d, shape := randomJobDesc(r), r.IntN(4)
			d.Partition, d.Wckey, d.Qos, d.AdminComment, d.Priority = new("cloud"), &name, nil, nil, api.V0044Uint32NoValStruct{}
			if shape == 2 {
				d.Array = new(pick(r, "1-3", "0,2,3%1", "2", "0-30:2"))
			}
			suffixes = append(suffixes, [][]types.ObjectKey{{""}, {"", "", "_1"}, {"", "_1", "_2", "_3"}, {"", "+0", "+1", "+2"}}[shape])
			return call{fmt.Sprintf("%s creates shape %d %s", user, shape, asJSON(d)), func(ctx context.Context, e *Env) (any, error) {
				s := sites[e]
				req := s.request("true", d)
				if shape == 3 {
					req.Job, req.Jobs = jobDesc{}, []jobDesc{req.Job, req.Job}
				}
				j, err := s.as[choice(user == "bob", "alice", user)].Create(ctx, req)
				if s.made = append(s.made, "9999999"); err == nil {
					s.made[len(s.made)-1] = j.GetKey()
					s.cancelLater(j.GetKey())
				}
				return comparableJob(j, err)
			}}
		}
		n := len(suffixes) - 1 - r.IntN(min(len(suffixes), 4))
		suffix, whole, d := pick(r, suffixes[n]...), r.IntN(4) == 0, randomJobDesc(r)
		text := fmt.Sprintf("%s: op %d on job %d%s, whole=%v %s", user, op, n, suffix, whole, asJSON(d))
		return call{text, func(ctx context.Context, e *Env) (any, error) {
			s := sites[e]
			jobs, key := s.as[user], s.made[n]+suffix
			update, remove := choice[client.UpdateOption](whole, client.WholeJob, nil), choice[client.DeleteOption](whole, client.WholeJob, nil)
			switch op {
			case 2:
				return comparableJob(jobs.Get(ctx, key))
			case 3:
				return nil, jobs.Delete(ctx, key, remove)
			case 4:
				return nil, jobs.Signal(ctx, key, "USR1", remove)
			case 5:
				return comparableJob(jobs.Hold(ctx, key, update))
			case 6:
				return comparableJob(jobs.Release(ctx, key, update))
			case 7:
				return nil, jobs.DeleteMany(ctx, []types.ObjectKey{key, s.made[0]}, remove)
			case 8:
				all := map[int64]any{}
				for j, err := range jobs.All(ctx, client.Matching(func(j *types.V0044Job) bool { return j.Wckey == name })) {
					if err != nil {
						return nil, err
					}
					made := slices.Index(s.made, types.ObjectKey(fmt.Sprint(j.JobId-j.HetJobOffset.Number)))
					all[int64(made)*10+j.HetJobOffset.Number], _ = comparableJob(j, nil)
				}
				return all, nil
			}
			return comparableJob(jobs.Update(ctx, key, d, update))
		}}
	}
}

func choice[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func randomJobDesc(r *rand.Rand) (d jobDesc) {
	changes := []func(){
		func() { d.Name = new(pick(r, "a", "", "b c", "007")) },
		func() { d.Comment = new(pick(r, "x", "", "it's\n\"y\"")) },
		func() { d.Extra = new(pick(r, "e", "")) },
		func() { d.AdminComment = new("admin") },
		func() { d.TimeLimit = pick(r, api.Uint32(5), api.Uint32(50), api.Unlimited()) },
		func() { d.TimeMinimum = api.Uint32(pick(r, 1, 20)) },
		func() { d.Nice = new(pick[int64](r, 0, 3, -1)) },
		func() { d.Requeue = new(r.IntN(2) == 0) },
		func() { d.Hold = new(r.IntN(2) == 0) },
		func() { d.MemoryPerNode = api.Uint64(pick(r, 50, 500)) },
		func() { d.MemoryPerCpu = api.Uint64(pick(r, 10, 20)) },
		func() { d.Licenses = new(pick(r, "matlab:2", "", "nosuch")) },
		func() { d.Qos = new(pick(r, "normal", "nosuch")) },
		func() { d.StandardError = new(pick(r, "/tmp/err", "")) },
		func() { d.MailUser = new("someone") },
		func() { d.ExcludedNodes = pick(r, []string{"c0002"}, []string{}) },
	}
	for range 1 + r.IntN(3) {
		pick(r, changes...)()
	}
	return d
}

// comparableJob keeps what does not depend on ids, the clock or the scheduler.
// Slurm 24.11 shows the standard output in the place of an unset standard error.
func comparableJob(j *types.V0044Job, err error) (any, error) {
	if j == nil {
		return nil, err
	}
	return api.V0044JobInfo{
		Name: j.Name, Comment: j.Comment, Extra: j.Extra, AdminComment: j.AdminComment, UserName: j.UserName, GroupName: j.GroupName,
		JobState: j.JobState, Hold: j.Hold, StateReason: choice(j.Hold, j.StateReason, ""), Partition: j.Partition, Qos: j.Qos,
		ArrayTaskId: j.ArrayTaskId, ArrayTaskString: j.ArrayTaskString, HetJobOffset: j.HetJobOffset, ExitCode: api.V0044ProcessExitCodeVerbose{Status: j.ExitCode.Status},
		TimeLimit: j.TimeLimit, TimeMinimum: j.TimeMinimum, Nice: j.Nice, Requeue: j.Requeue, MemoryPerNode: j.MemoryPerNode, MemoryPerCpu: j.MemoryPerCpu,
		Licenses: j.Licenses, StandardError: choice(j.StandardError == j.StandardOutput, "", j.StandardError), MailUser: j.MailUser, ExcludedNodes: j.ExcludedNodes,
		StateDescription: choice(errors.Is(err, client.ErrPartial), strings.Join(fieldsNamedBy(err), ","), ""),
	}, err
}

func TestJobNameThatIsNotUTF8(t *testing.T) {
	l := newJobLab(t)
	key := types.ObjectKey(l.Run("sbatch", "--parsable", "--hold", "--output=/dev/null", "--job-name=caf\xe9\xff", "--wrap=true"))
	l.cancelLater(key)
	Equal(t, strings.HasPrefix(l.get(key).Name, "caf"), true)
	Equal(t, slices.Contains(l.selected(client.MatchingFields{"state": "PENDING"}), key), true)
}
