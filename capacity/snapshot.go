package capacity

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// Config holds the cluster-wide settings of slurm.conf that the REST API does not
// show; "scontrol show config" does. They are in MiB, and 0 means not set. A
// partition's own settings are read from Slurm, and win.
type Config struct {
	DefMemPerCPU, DefMemPerNode int64
	MaxMemPerCPU, MaxMemPerNode int64
}

// Snapshot is the cluster at one moment. It never changes, and is safe for concurrent use.
type Snapshot struct {
	at time.Time
	// nodes and partitions are ordered by name.
	nodes      []*node
	partitions []*partition

	nodeNamed      map[string]*node
	partitionNamed map[string]*partition
	features       map[string]bool
	waiting        []waitingJob
	// awaitedReservations are those that a job waits inside.
	awaitedReservations map[string]bool
}

// Load lists the partitions, jobs, nodes and reservations. On a site with
// PrivateData it needs a client that may see them all, such as an operator's.
func Load(ctx context.Context, c client.Client, cfg Config) (*Snapshot, error) {
	if min(cfg.DefMemPerCPU, cfg.DefMemPerNode, cfg.MaxMemPerCPU, cfg.MaxMemPerNode) < 0 {
		return nil, slurmerr.Invalid("config", "an amount of memory is negative")
	}
	s := &Snapshot{at: time.Now(), partitionNamed: map[string]*partition{}, features: map[string]bool{}, awaitedReservations: map[string]bool{}}
	if err := s.loadPartitions(ctx, c, cfg); err != nil {
		return nil, err
	}
	// Jobs come before nodes, so that one that starts in between counts twice and not never.
	jobs, err := unfinishedJobs(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := s.loadNodes(ctx, c); err != nil {
		return nil, err
	}
	if err := s.addJobs(ctx, c, jobs); err != nil {
		return nil, err
	}
	if err := s.loadReservations(ctx, c); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) loadPartitions(ctx context.Context, c client.Client, cfg Config) error {
	for p, err := range client.Partitions(c).All(ctx) {
		if err != nil {
			return err
		}
		part := newPartition(p, cfg)
		s.partitions, s.partitionNamed[p.Name] = append(s.partitions, part), part
	}
	slices.SortFunc(s.partitions, func(a, b *partition) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

func (s *Snapshot) loadNodes(ctx context.Context, c client.Client) error {
	gres := gresReader{}
	for listed, err := range client.Nodes(c).All(ctx) {
		if err != nil {
			return err
		}
		if !listed.HasState("FUTURE") { // a placeholder, which sinfo leaves out too
			s.addNode(listed, gres)
		}
	}
	slices.SortFunc(s.nodes, func(a, b *node) int { return strings.Compare(a.name, b.name) })
	s.nodeNamed = make(map[string]*node, len(s.nodes))
	for _, n := range s.nodes {
		s.nodeNamed[n.name] = n
	}
	return nil
}

func (s *Snapshot) addNode(listed *types.V0044Node, gres gresReader) {
	n := newNode(listed, gres)
	n.partitions = s.partitionsNamed(listed.Partitions)
	for _, p := range n.partitions {
		p.nodes = append(p.nodes, n)
	}
	for _, feature := range listed.Features {
		s.features[feature] = true
	}
	s.nodes = append(s.nodes, n)
}

// partitionsNamed skips unknown names, which lists made a moment apart can give.
func (s *Snapshot) partitionsNamed(names []string) (found []*partition) {
	for _, name := range names {
		if p := s.partitionNamed[name]; p != nil {
			found = append(found, p)
		}
	}
	return found
}
