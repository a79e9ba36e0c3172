package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/partition"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/reservation"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func createPartition(ctx context.Context, c *restClient, key types.ObjectKey, req *types.PartitionRequest, _ CreateOptions) (w written[types.V0044Partition], err error) {
	if err := partition.CheckName(string(key)); err != nil {
		return w, err
	}
	if err := partition.Patch(nil, req); err != nil {
		return w, err
	}
	return postPartition(ctx, c, string(key), req)
}

func updatePartition(ctx context.Context, c *restClient, stored *types.V0044Partition, req *types.PartitionRequest, _ UpdateOptions) (w written[types.V0044Partition], err error) {
	if err := partition.Patch(stored, req); err != nil || len(field.Set(req)) == 0 {
		return written[types.V0044Partition]{skipped: true}, err
	}
	w, err = postPartition(ctx, c, stored.Name, req)
	if len(partition.Flags(req)) > 0 && errors.Is(err, ErrInvalid) {
		return w, salvageFlags(ctx, c, stored.Name, req, err)
	}
	return w, err
}

// salvageFlags finds out whether a refused update has set its flags, which the usual read-back cannot see.
func salvageFlags(ctx context.Context, c *restClient, name string, patch *types.PartitionRequest, refusal error) error {
	rows, err := partitionsWithFlags(ctx, c)
	row, err := find(rows, err, func(p *partitionRow) bool { return p.Name == name })
	if err != nil {
		return slurmerr.Recast(refusal, ErrOutcomeUnknown, "Slurm may have applied part of the update, and reading it back failed")
	}
	for _, change := range partition.Flags(patch) {
		if flag, cleared := strings.CutSuffix(change, "_CLEAR"); slices.Contains(row.Flags, flag) == cleared {
			return refusal // Slurm sets all of them or none
		}
	}
	return partial(refusal, partition.Unmet(&types.V0044Partition{V0044PartitionInfo: row.native()}, patch))
}

func partitionsWithFlags(ctx context.Context, c *restClient) ([]partitionRow, error) {
	return partitionRows(apiversion.Require(quietly(ctx), apiversion.V45, "older versions cannot write partitions"), c)
}

func postPartition(ctx context.Context, c *restClient, name string, patch *types.PartitionRequest) (written[types.V0044Partition], error) {
	w := written[types.V0044Partition]{unmet: func(p *types.V0044Partition) []string { return partition.Unmet(p, patch) }}
	body, err := partition.Body(name, patch)
	if err != nil {
		return w, err
	}
	return w, reply.Check(c.sendV45(ctx, http.MethodPost, "partitions/", body))
}

func deletePartition(ctx context.Context, c *restClient, stored *types.V0044Partition, o DeleteOptions) error {
	if !reservation.Addressable(stored.Name) {
		return slurmerr.Invalid("name", "slurmrestd would misread %q and could delete another partition; use scontrol delete", stored.Name)
	}
	if !o.Cascade {
		if err := checkPartitionUnused(ctx, c, stored.Name); err != nil {
			return err
		}
	}
	err := reply.Check(c.sendV45(ctx, http.MethodDelete, "partition/"+url.PathEscape(stored.Name), nil))
	switch {
	case slurmerr.Has(err, 2000): // deleted since it was read
		return slurmerr.Recast(err, ErrNotFound, "")
	case slurmerr.Has(err, 2075):
		return slurmerr.Recast(err, ErrConflict, "an unfinished job or a reservation names it")
	}
	return err
}

// checkPartitionUnused finds what deleting a partition would break, and Slurm does not refuse.
func checkPartitionUnused(ctx context.Context, c *restClient, name string) error {
	all, err := partitionsWithFlags(ctx, c)
	for i := range all {
		switch p := &all[i]; {
		case p.Name == name && slices.Contains(p.Flags, "DEFAULT"):
			return slurmerr.New(ErrConflict, "it is the default partition; make another the default first, or pass Cascade")
		case p.Name != name && p.Alternate == name:
			return slurmerr.New(ErrConflict, "it is the alternate of partition %s; change that first, or pass Cascade", p.Name)
		}
	}
	return err
}
