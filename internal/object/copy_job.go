package object

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

// copyJob is DeepCopyInto with three allocations for each node of a job, where
// the generated code makes one for every socket and every core.
func copyJob(dst, src *types.V0044Job) {
	dst.TypeMeta = src.TypeMeta
	if src.JobResources == nil {
		src.V0044JobInfo.DeepCopyInto(&dst.V0044JobInfo)
		return
	}
	info, resources := src.V0044JobInfo, *src.JobResources
	info.JobResources, resources.Nodes.Allocation = nil, nil
	info.DeepCopyInto(&dst.V0044JobInfo)
	dst.JobResources = resources.DeepCopy()
	nodes := slices.Clone(src.JobResources.Nodes.Allocation)
	for i := range nodes {
		nodes[i].Sockets = copySockets(nodes[i].Sockets)
	}
	dst.JobResources.Nodes.Allocation = nodes
}

func copySockets(sockets []api.V0044JobResSocket) []api.V0044JobResSocket {
	var coreCount, statusCount int
	for _, socket := range sockets {
		coreCount += len(socket.Cores)
		for _, core := range socket.Cores {
			statusCount += len(core.Status)
		}
	}
	cores, statuses := make([]api.V0044JobResCore, coreCount), make([]api.V0044JobResCoreStatus, statusCount)
	sockets = slices.Clone(sockets)
	for i := range sockets {
		own := carve(&cores, sockets[i].Cores)
		for j := range own {
			own[j].Status = carve(&statuses, own[j].Status)
		}
		sockets[i].Cores = own
	}
	return sockets
}

// carve returns a copy of s in the front of free, with no room to grow into the next.
func carve[T any](free *[]T, s []T) []T {
	if s == nil {
		return nil
	}
	own := (*free)[:len(s):len(s)]
	*free = (*free)[copy(own, s):]
	return own
}
