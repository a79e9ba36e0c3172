// Package capacity tells how full a cluster is, and where a job can start now.
//
//	snapshot, err := capacity.Load(ctx, c, capacity.Config{})
//	pools := snapshot.Partitions()
//	fit, err := snapshot.Fit(capacity.Request{
//		Resources: resources.Requirements{CPU: resource.MustParse("8"), Memory: resource.MustParse("32Gi")},
//		TimeLimit: time.Hour,
//	})
//
// [Load] only lists, so on a client from package cache it reads memory.
//
// [Snapshot.Fit] errs on the side of refusing: where Slurm's replies leave a
// doubt, the node is rejected. It cannot see the limits of associations and QoS,
// job_submit plugins, or a partition's RootOnly, ReqResv and ExclusiveUser.
package capacity
