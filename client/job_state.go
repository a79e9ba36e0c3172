package client

import (
	"context"
	"net/http"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// JobStateInterface reads the states of jobs, which costs Slurm far less than
// reading the jobs. Get takes a row's own key, or any key of [JobInterface].
type JobStateInterface interface {
	Reader[types.V0044JobState, types.V0044JobStateList]
}

// JobStates returns the accessor for the states of jobs.
func JobStates(c Client) JobStateInterface {
	return typed[types.V0044JobState, types.V0044JobStateList, none, none]{c}
}

var jobStateKind = &resource[types.V0044JobState, *types.V0044JobState, none, none]{
	get: func(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044JobState, error) {
		k, err := parseJobKey(types.ObjectKey(strings.TrimSuffix(string(key), "_*")))
		if err != nil {
			return nil, err
		}
		rows, err := jobStates(ctx, c, job.Text(k.ID))
		return find(rows, err, func(s *types.V0044JobState) bool { return isRowOf(s, k) })
	},
	list: func(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044JobState, types.ListMeta, error) {
		var ids []string
		if id := o.exactly("id"); id != "" {
			ids = append(ids, id)
		}
		rows, err := siftJobStates(ctx, c, o.sieve, ids)
		return rows, types.ListMeta{}, err
	},
}

// jobStates returns the rows of the given jobs and maybe of their siblings, or without ids all rows.
func jobStates(ctx context.Context, c *restClient, ids ...string) ([]types.V0044JobState, error) {
	return siftJobStates(ctx, c, nil, ids)
}

func siftJobStates(ctx context.Context, c *restClient, sieve *reply.Sieve, ids []string) ([]types.V0044JobState, error) {
	params := &api.SlurmV0044GetJobsStateParams{JobId: ids}
	type statesReply struct {
		reply.Envelope
		Jobs []types.V0044JobState `json:"jobs"`
	}
	r, err := reply.List(ctx, func(r *statesReply) *[]types.V0044JobState { return &r.Jobs }, sieve,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmV0044GetJobsState(ctx, params) })
	return r.Jobs, present(r.Jobs, err)
}

// isRowOf picks the row that k names from among the rows of k's job.
func isRowOf(s *types.V0044JobState, k job.Key) bool {
	index, ok := s.Task()
	switch k.Form {
	case job.Plain:
		return s.RecordID() == k.ID
	case job.Component:
		index, ok = s.Component()
	}
	return ok && index == k.Index
}
