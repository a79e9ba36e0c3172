package faultmatrix

import (
	"context"

	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// call is one use of a verb.
type call = func(context.Context, client.Client) error

// reads returns every verb of every kind that changes nothing. job names a job.
func reads(job types.ObjectKey) map[string]call {
	all := map[string]call{
		"Job.Wait": func(ctx context.Context, c client.Client) error { return Err(client.Jobs(c).Wait(ctx, job)) },
		"Node.WaitDrained": func(ctx context.Context, c client.Client) error {
			return Err(client.Nodes(c).WaitDrained(ctx, "c0008"))
		},
		"PingDatabase":       func(ctx context.Context, c client.Client) error { return Err(client.PingDatabase(ctx, c)) },
		"DatabaseStatistics": func(ctx context.Context, c client.Client) error { return Err(client.DatabaseStatistics(ctx, c)) },
	}
	addReads(all, "Account", client.Accounts, "root")
	addReads(all, "Association", client.Associations, types.AssociationKey("lab", "root", "", ""))
	addReads(all, "Cluster", client.Clusters, "lab")
	addReads(all, "ControllerPing", client.ControllerPings, "localhost")
	addReads(all, "Job", client.Jobs, job)
	addReads(all, "JobRecord", client.JobRecords, job)
	addReads(all, "JobState", client.JobStates, job)
	addReads(all, "License", client.Licenses, "matlab")
	addReads(all, "Node", client.Nodes, "n0")
	addReads(all, "Partition", client.Partitions, "main")
	addReads(all, "Qos", client.Qos, "normal")
	addReads(all, "Reservation", client.Reservations, "any")
	addReads(all, "Share", client.Shares, "1")
	addReads(all, "Statistics", client.Statistics, types.StatisticsKey)
	addReads(all, "Tres", client.Tres, "cpu")
	addReads(all, "User", client.Users, "root")
	addReads(all, "WCKey", client.WCKeys, types.WCKeyKey("lab", "root", "any"))
	all["NodeResourceLayout.Get"] = func(ctx context.Context, c client.Client) error {
		return Err(client.NodeResourceLayouts(c).Get(ctx, job))
	}
	return all
}

func addReads[T, L any, R client.Reader[T, L]](all map[string]call, kind string, of func(client.Client) R, key types.ObjectKey) {
	all[kind+".Get"] = func(ctx context.Context, c client.Client) error { return Err(of(c).Get(ctx, key)) }
	all[kind+".List"] = func(ctx context.Context, c client.Client) error { return Err(of(c).List(ctx)) }
	all[kind+".All"] = func(ctx context.Context, c client.Client) error { return Err(counted[T, L](ctx, of(c))) }
}
