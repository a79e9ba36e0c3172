package client

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// preemptIDs returns the ids of the named QoS. Slurm reads the names in a
// preempt list as typed values and by letter case, and an empty one crashes it.
func preemptIDs(ctx context.Context, c *restClient, names []string) ([]string, error) {
	if names == nil {
		return nil, nil
	}
	all, err := allQos(ctx, c)
	if err != nil {
		return nil, err
	}
	idOf := make(map[string]string, len(all))
	for i := range all {
		idOf[strings.ToLower(deref(all[i].Name))] = qosID(&all[i].V0044Qos)
	}
	ids := make([]string, len(names))
	for i, name := range names {
		if ids[i] = idOf[strings.ToLower(name)]; ids[i] == "" {
			return nil, slurmerr.Invalid("preempt.list", "there is no QoS %q", name)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

const (
	// scratchGrace is how long a cancelled call waits for its scratch QoS to go.
	scratchGrace = time.Second
	// scratchTimeout bounds each step that outlives the call's context.
	scratchTimeout = 30 * time.Second
)

// emptyPreemptList posts body with an empty preempt list. Slurm ignores "[]",
// so the list is pointed at a scratch QoS, whose deletion then empties it.
func emptyPreemptList(ctx context.Context, c *restClient, scratch string, body *api.V0044Qos) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = apiversion.EmptyPreemptList.On(ctx)
	done := make(chan error, 1)
	go func() { done <- viaScratch(quietly(ctx), c, scratch, body) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(scratchGrace):
		return slurmerr.Recast(ctx.Err(), ErrOutcomeUnknown, "the preempt list was being emptied")
	}
}

func viaScratch(ctx context.Context, c *restClient, scratch string, body *api.V0044Qos) error {
	// If cancelled in flight, the create could reach Slurm after the delete.
	uncancelled := func(step func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), scratchTimeout)
		defer cancel()
		return step(ctx)
	}
	err := uncancelled(func(ctx context.Context) error { return postQos(ctx, c, &api.V0044Qos{Name: &scratch}) })
	if err != nil && !errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	if err == nil {
		body.Preempt.List = []string{scratch}
		err = postQos(ctx, c, body)
	}
	cleanup := uncancelled(func(ctx context.Context) error { return removeQos(ctx, c, scratch) })
	switch {
	case cleanup == nil, errors.Is(cleanup, ErrNotModified):
		return err
	case err == nil:
		return partial(slurmerr.Recast(cleanup, nil, "QoS %q may be left until the update is repeated", scratch), []string{"preempt.list"})
	}
	return slurmerr.Recast(err, slurmerr.From(err).Reason, "QoS %q may be left until the update is repeated", scratch)
}
