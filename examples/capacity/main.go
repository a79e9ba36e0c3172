// Command capacity prints how full each partition and machine type is, and where a job can start now.
//
//	go run ./examples/capacity
//	go run ./examples/capacity -server http://host:6820 -cpus 8 -mib 32768 -gpus 2 -time 4h
package main

import (
	"context"
	"flag"
	"fmt"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/demo"
	"github.com/slurmclient/slurm-client/resources"
)

type question struct {
	cpus, mib, gpus int64
	capacity.Request
}

func main() {
	var q question
	flag.Int64Var(&q.cpus, "cpus", 4, "CPUs of the job")
	flag.Int64Var(&q.mib, "mib", 1024, "its memory, in MiB")
	flag.Int64Var(&q.gpus, "gpus", 0, "its GPUs")
	flag.DurationVar(&q.TimeLimit, "time", time.Hour, "its time limit")
	flag.StringVar(&q.Partition, "partition", "", "its partition's `name` (default: any)")
	flag.StringVar(&q.Features, "constraint", "", "the `features` that it needs, such as 'ib&(h100|a100)'")
	flag.BoolVar(&q.PowerUp, "power-up", false, "count powered-down nodes too")
	demo.Main(q.run)
}

func (q *question) run(ctx context.Context, site *demo.Site) error {
	snapshot, err := capacity.Load(ctx, site.Client, capacity.Config{})
	if err != nil {
		return err
	}
	q.Resources = resources.Requirements{
		CPU:    *resource.NewQuantity(q.cpus, resource.DecimalSI),
		Memory: resource.MustParse(fmt.Sprint(q.mib, "Mi")),
		GPU:    *resource.NewQuantity(q.gpus, resource.DecimalSI),
	}
	fit, err := snapshot.Fit(q.Request)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(site.Out, 0, 0, 2, ' ', 0)
	rows := &demo.Site{Out: table}
	printPools(rows, "PARTITION", snapshot.Partitions())
	printPools(rows, "MACHINE TYPE", snapshot.MachineTypes())
	if err := table.Flush(); err != nil {
		return err
	}
	site.Printf("A job of %d CPUs, %d MiB and %d GPUs can start on %d of %d nodes.\n",
		q.cpus, q.mib, q.gpus, len(fit.Candidates), len(fit.Candidates)+len(fit.Rejections))
	for _, c := range fit.Candidates[:min(len(fit.Candidates), 5)] {
		site.Printf("  %s: in partition %s, score %d\n", c.Node, c.Partition, c.Score)
	}
	return printRejections(site, fit.Rejections)
}

func printPools(site *demo.Site, heading string, pools []capacity.Pool) {
	site.Printf("%s\tMAXIMUM\tRESERVED\tUSED\tWAITING\tREADY\tMAINTENANCE\tUNHEALTHY\n", heading)
	for _, p := range pools {
		site.Printf("%s", p.Name)
		for _, a := range []capacity.Amount{p.Maximum, p.Reserved, p.Used, p.Waiting} {
			site.Printf("\t%d/%d/%d", a.CPUs, a.MiB, a.GPUs)
		}
		site.Printf("\t%d\t%d\t%d\n", p.Ready, p.Maintenance, p.Unhealthy)
	}
	site.Printf("(CPUs/MiB/GPUs)\n\n")
}

// printRejections gives each message once, with its nodes.
func printRejections(site *demo.Site, rejections []capacity.Rejection) error {
	var messages []string
	nodes := map[string][]string{}
	for _, r := range rejections {
		message := r.Message()
		if nodes[message] == nil {
			messages = append(messages, message)
		}
		nodes[message] = append(nodes[message], r.Node)
	}
	for _, message := range messages {
		list, err := hostlist.Compress(nodes[message])
		if err != nil {
			return err
		}
		site.Printf("  not %s: %s\n", list, message)
	}
	return nil
}
