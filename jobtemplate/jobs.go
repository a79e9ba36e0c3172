package jobtemplate

import (
	"context"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/types"
)

// JobList is the jobs of a template.
//
// +k8s:deepcopy-gen=false
type JobList struct {
	// Items holds the controller's records.
	Items []types.V0044Job
	// ByState counts by base state. Each task of an array counts, whether or not
	// it has a record yet. A heterogeneous job counts once, in its leader's state.
	ByState map[api.V0044JobInfoJobState]int
}

// Jobs returns the jobs that were made from a template of t's name, by any user
// unless opts narrow the list. The controller forgets a job some minutes after its end.
func (t *JobTemplate) Jobs(ctx context.Context, c client.Client, opts ...client.ListOption) (*JobList, error) {
	mark := t.mark()
	marked := client.Matching(func(j *types.V0044Job) bool { return j.Comment == mark })
	list, err := client.Jobs(c).List(ctx, append([]client.ListOption{marked}, opts...)...)
	if err != nil {
		return nil, err
	}
	jobs := &JobList{Items: list.Items, ByState: map[api.V0044JobInfoJobState]int{}}
	for i := range list.Items {
		if j := &list.Items[i]; j.HetJobOffset.Number == 0 {
			n, err := weight(ctx, c, j)
			if err != nil {
				return nil, err
			}
			jobs.ByState[j.BaseState()] += n
		}
	}
	return jobs, nil
}

// weight returns how many jobs a record stands for.
func weight(ctx context.Context, c client.Client, j *types.V0044Job) (int, error) {
	if j.ArrayTaskString == "" {
		return 1, nil
	}
	if n, ok := job.Tasks(j.ArrayTaskString).Count(); ok {
		return int(n), nil
	}
	// Slurm cuts a long list of tasks short, but has a row of state for each.
	rows, err := client.JobStates(c).List(ctx, client.MatchingFields{"id": job.Text(j.JobId)})
	if err != nil {
		return 0, err
	}
	return len(rows.Items), nil
}
