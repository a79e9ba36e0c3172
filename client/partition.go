package client

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// PartitionInterface reads and writes partitions, hidden ones included.
//
// Lists have no LastUpdate and ignore [IfChangedSince], because Slurm reports
// "unchanged" after a dynamic node has joined or left a partition.
//
// Writing needs Slurm's Administrator level and API v0.0.45, which came with
// Slurm 26.05; without that it is [ErrUnsupported]. Writes last until the
// controller rereads slurm.conf. To get, change and update, start from
// [types.V0044Partition.Request].
//
// Delete is [ErrConflict] while an unfinished job or a reservation names the
// partition. Without [Cascade] it is so too for the default partition, and for another's alternate.
type PartitionInterface interface {
	Reader[types.V0044Partition, types.V0044PartitionList]
	Writer[types.V0044Partition, types.PartitionRequest, types.PartitionRequest]
}

// Partitions returns the accessor for partitions.
func Partitions(c Client) PartitionInterface {
	return typed[types.V0044Partition, types.V0044PartitionList, types.PartitionRequest, types.PartitionRequest]{c}
}

var partitionKind = &resource[types.V0044Partition, *types.V0044Partition, types.PartitionRequest, types.PartitionRequest]{
	get:       getPartition,
	list:      listPartitions,
	create:    createPartition,
	update:    updatePartition,
	delete:    deletePartition,
	createKey: partitionName,
	updateKey: partitionName,
}

// By path, Slurm ignores letter case and reads "007" as 7, and loads every partition anyway.
var getPartition = listOnly(listPartitions).get

func partitionName(r *types.PartitionRequest) types.ObjectKey { return types.ObjectKey(deref(r.Name)) }

func listPartitions(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Partition, types.ListMeta, error) {
	rows, err := partitionRows(ctx, c)
	if err != nil {
		return nil, types.ListMeta{}, err
	}
	all := make([]types.V0044Partition, len(rows))
	for i := range rows {
		all[i].V0044PartitionInfo = rows[i].native()
	}
	return all, types.ListMeta{}, nil
}

// partitionRow is a partition in any version. Only v0.0.45 has the flags and the two texts.
type partitionRow struct {
	api.V0044PartitionInfo
	Flags     []string `json:"flags"`
	Partition struct {
		api.V0044PartitionInfo_Partition
		Exclusive     string `json:"exclusive"`
		Oversubscribe string `json:"oversubscribe"`
	} `json:"partition"`
}

func partitionRows(ctx context.Context, c *restClient) ([]partitionRow, error) {
	params := &api.SlurmV0044GetPartitionsParams{Flags: []api.SlurmV0044GetPartitionsParamsFlags{"ALL"}}
	type partitionsReply struct {
		reply.Envelope
		Partitions []partitionRow `json:"partitions"`
	}
	r, err := reply.List(ctx, func(r *partitionsReply) *[]partitionRow { return &r.Partitions }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmV0044GetPartitions(ctx, params) })
	return r.Partitions, present(r.Partitions, err)
}

// native fills in the numbers for memory and oversubscription, where v0.0.45 sends 0, which would mean "exclusive".
func (r *partitionRow) native() api.V0044PartitionInfo {
	const forceBit = 0x8000
	p := r.V0044PartitionInfo
	p.Partition, p.SelectType = r.Partition.V0044PartitionInfo_Partition, nativeSelectType(p.SelectType)
	mode, count, _ := strings.Cut(r.Partition.Oversubscribe, ":")
	if mode == "" {
		return p
	}
	p.Defaults.MemoryPerCpu = packedMemory(p.Defaults.PartitionMemoryPerCpu, p.Defaults.PartitionMemoryPerNode)
	p.Maximums.MemoryPerCpu = packedMemory(p.Maximums.PartitionMemoryPerCpu, p.Maximums.PartitionMemoryPerNode)
	if r.Partition.Exclusive == "NODE" {
		return p
	}
	jobs, _ := strconv.ParseInt(count, 10, 16)
	p.Maximums.Oversubscribe.Jobs, p.Maximums.Shares = max(jobs, 1), max(jobs, 1)
	if mode == "FORCE" {
		p.Maximums.Oversubscribe.Flags, p.Maximums.Shares = []api.V0044PartitionInfoMaximumsOversubscribeFlags{"force"}, jobs|forceBit
	}
	return p
}

// packedMemory returns Slurm's one number for both, whose top bit means "per CPU".
func packedMemory(perCPU, perNode api.V0044Uint64NoValStruct) int64 {
	if perCPU.Set {
		return perCPU.Number | math.MinInt64
	}
	return perNode.Number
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
