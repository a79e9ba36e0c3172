package main

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/slurmclient/slurm-client/client"
)

// scrapeWait bounds a scrape's wait for the first list, and is under Prometheus's default timeout.
const scrapeWait = 5 * time.Second

// gauges counts the cached jobs and nodes at each scrape.
type gauges struct{ cached client.Client }

// Describe describes nothing, since the gauges are made anew for each scrape.
func (gauges) Describe(chan<- *prometheus.Desc) {}

// Collect leaves out the gauges of a kind that cannot be read: zeros would look like an empty cluster.
func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeWait)
	defer cancel()
	up := gauge("slurm_up", "1 if the cache has a recent state of this kind.", "kind")
	var kinds sync.WaitGroup
	for kind, collect := range map[string]func(context.Context, chan<- prometheus.Metric) error{"jobs": g.jobs, "nodes": g.nodes} {
		kinds.Go(func() {
			// The cache reports the error of its poll by itself.
			if ok := up.WithLabelValues(kind); collect(ctx, out) == nil {
				ok.Set(1)
			}
		})
	}
	kinds.Wait()
	up.Collect(out)
}

func (g gauges) jobs(ctx context.Context, out chan<- prometheus.Metric) error {
	jobs := gauge("slurm_jobs", "Jobs that the controller holds. The waiting tasks of an array count as one.", "partition", "state")
	for job, err := range client.Jobs(g.cached).All(ctx) {
		if err != nil {
			return err
		}
		// Prometheus panics on a label that is not UTF-8.
		jobs.WithLabelValues(strings.ToValidUTF8(job.Partition, "\uFFFD"), string(job.BaseState())).Inc()
	}
	jobs.Collect(out)
	return nil
}

func (g gauges) nodes(ctx context.Context, out chan<- prometheus.Metric) error {
	nodes := gauge("slurm_nodes", "Nodes by base state, and by whether Slurm may give them jobs.", "state", "usable")
	cpus := gauge("slurm_cpus", "CPUs for jobs: allocated, idle, or free on a node that is unusable.", "state")
	memory := gauge("slurm_memory_bytes", "Memory for jobs: allocated, idle, or free on a node that is unusable.", "state")
	for node, err := range client.Nodes(g.cached).All(ctx) {
		if err != nil {
			return err
		}
		nodes.WithLabelValues(string(node.BaseState()), strconv.FormatBool(node.IsUsable())).Inc()
		share(cpus, node.EffectiveCpus, node.AllocCpus, node.IsUsable())
		share(memory, (node.RealMemory-node.SpecializedMemory)<<20, node.AllocMemory<<20, node.IsUsable())
	}
	nodes.Collect(out)
	cpus.Collect(out)
	memory.Collect(out)
	return nil
}

// share adds one node's part of a resource to each of the three states.
func share(resource *prometheus.GaugeVec, total, allocated int64, usable bool) {
	idle, unusable := max(total-allocated, 0), int64(0)
	if !usable {
		idle, unusable = unusable, idle
	}
	resource.WithLabelValues("allocated").Add(float64(allocated))
	resource.WithLabelValues("idle").Add(float64(idle))
	resource.WithLabelValues("unusable").Add(float64(unusable))
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}
