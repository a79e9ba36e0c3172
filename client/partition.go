package client

import (
	"context"
	"net/http"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// PartitionInterface reads partitions, hidden ones included. v0.0.44 cannot write them.
//
// Lists have no LastUpdate and ignore [IfChangedSince], because Slurm reports
// "unchanged" after a dynamic node has joined or left a partition.
type PartitionInterface interface {
	Reader[types.V0044Partition, types.V0044PartitionList]
}

// Partitions returns the accessor for partitions.
func Partitions(c Client) PartitionInterface {
	return typed[types.V0044Partition, types.V0044PartitionList, none, none]{c}
}

// By path, Slurm ignores letter case and reads "007" as 7, and loads every partition anyway.
var partitionKind = listOnly(listPartitions)

func listPartitions(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Partition, types.ListMeta, error) {
	params := &api.SlurmV0044GetPartitionsParams{Flags: []api.SlurmV0044GetPartitionsParamsFlags{"ALL"}}
	type partitionsReply struct {
		reply.Envelope
		Partitions []types.V0044Partition `json:"partitions"`
	}
	r, err := reply.List(ctx, func(r *partitionsReply) *[]types.V0044Partition { return &r.Partitions }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmV0044GetPartitions(ctx, params) })
	return r.Partitions, types.ListMeta{}, present(r.Partitions, err)
}

// listOnly returns a read-only kind whose Get picks from its list.
func listOnly[T any, P pointer[T]](list func(context.Context, *restClient, ListOptions) ([]T, types.ListMeta, error)) *resource[T, P, none, none] {
	return &resource[T, P, none, none]{
		list: list,
		get: func(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*T, error) {
			all, _, err := list(ctx, c, ListOptions{})
			return find(all, err, func(obj *T) bool { return P(obj).GetKey() == key })
		},
	}
}
