package client

import (
	"context"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func deleteQos(ctx context.Context, c *restClient, stored *types.V0044Qos, o DeleteOptions) error {
	all, err := allQos(ctx, c)
	if err != nil {
		return err
	}
	if len(all) == 1 && qosID(&all[0].V0044Qos) == qosID(&stored.V0044Qos) {
		return slurmerr.New(ErrConflict, "it is the last QoS, and without any slurmrestd cannot make another")
	}
	if !o.Cascade {
		if err := checkQosUnused(quietly(ctx), c, deref(stored.Name)); err != nil {
			return err
		}
	}
	// By id, because Slurm takes a name such as "55" for one.
	id := qosID(&stored.V0044Qos)
	err = removeQos(apiversion.Require(ctx, apiversion.V43, "Slurm 24.11 guards less"), c, id)
	if !apiversion.TooOld(err) {
		return err
	}
	if err := checkQosUnnamed(quietly(ctx), c, deref(stored.Name), all); err != nil {
		return err
	}
	return removeQos(ctx, c, id)
}

// checkQosUnnamed finds what Slurm 24.11 would leave pointing at a deleted QoS.
func checkQosUnnamed(ctx context.Context, c *restClient, name string, all []types.V0044Qos) error {
	for i := range all {
		if slices.Contains(all[i].Preempt.List, name) {
			return slurmerr.New(ErrUnsupported, "before API %s, Slurm would leave it in the preempt list of %s, and could then list no QoS; take it out of that list first",
				apiversion.V43, deref(all[i].Name))
		}
	}
	jobs, _, err := listJobs(ctx, c, ListOptions{})
	for i := range jobs {
		if j := &jobs[i]; !j.IsFinished() && slices.ContainsFunc(strings.Split(j.Qos, ","), func(q string) bool { return strings.EqualFold(q, name) }) {
			return slurmerr.New(ErrConflict, "job %s is in it, and has not ended", j.GetKey())
		}
	}
	return err
}

// checkQosUnused finds what deleting a QoS would break; Slurm refuses none of it.
func checkQosUnused(ctx context.Context, c *restClient, name string) error {
	inUse := func(format string, args ...any) error {
		return slurmerr.New(ErrConflict, "it is "+format+"; change that first, or pass Cascade", args...)
	}
	associations, err := assocQuery{inherited: true}.send(ctx, c)
	if err != nil {
		return err
	}
	for i := range associations {
		if a := &associations[i]; strings.EqualFold(deref(a.Default.Qos), name) || len(a.Qos) == 1 && strings.EqualFold(a.Qos[0], name) {
			return inUse("the default or only QoS of association %s", a.GetKey())
		}
	}
	partitions, _, err := listPartitions(ctx, c, ListOptions{})
	if err = present(partitions, err); err != nil {
		return err
	}
	for i := range partitions {
		if p := &partitions[i]; strings.EqualFold(p.Qos.Assigned, name) {
			return inUse("the QoS of partition %s", p.Name)
		}
	}
	return nil
}
