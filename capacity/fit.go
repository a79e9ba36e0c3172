package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// MaxScore is the highest score of a candidate. The lowest is 0.
const MaxScore = 100

// Fit sorts every node into those that can start a request now and those that cannot.
type Fit struct {
	// Candidates come best first, and then by name.
	Candidates []Candidate `json:"candidates"`
	// Rejections are ordered by name.
	Rejections []Rejection `json:"rejections"`
}

// Candidate is a node that can start the job.
type Candidate struct {
	Node string `json:"node"`
	// Partition is the first of the node's partitions that can.
	Partition string `json:"partition"`
	// Score is, for Pack, how full the node would be in percent: the mean over CPUs,
	// memory and, if the job has any, GPUs. For Spread it is how empty.
	Score int `json:"score"`
}

// Fit filters and scores the nodes. A request that is malformed, or that names
// a partition that does not exist, is [client.ErrInvalid].
func (s *Snapshot) Fit(r Request) (*Fit, error) {
	f, err := s.newFilter(&r)
	if err != nil {
		return nil, err
	}
	fit := &Fit{Candidates: make([]Candidate, 0, len(s.nodes)), Rejections: make([]Rejection, 0, len(s.nodes))}
	for _, n := range s.nodes {
		if c, no := f.try(n); no.Reason == "" {
			fit.Candidates = append(fit.Candidates, c)
		} else {
			no.Node = n.name
			fit.Rejections = append(fit.Rejections, no)
		}
	}
	slices.SortFunc(fit.Candidates, func(a, b Candidate) int {
		if a.Score != b.Score {
			return b.Score - a.Score
		}
		return strings.Compare(a.Node, b.Node)
	})
	return fit, nil
}

// filter is a request, with all that does not depend on the node worked out.
type filter struct {
	*Request
	asked    Amount
	gpuUnit  string
	features features
	// unknownFeature makes Slurm refuse the job, even as one side of an "or".
	unknownFeature string
	// offers holds the partitions that the request may use.
	offers map[*partition]offer
}

type offer struct {
	refusal string
	end     time.Time
}

// startMargin is how long after a snapshot its job may start, and still end before a reservation.
const startMargin = time.Minute

func (s *Snapshot) newFilter(r *Request) (*filter, error) {
	wanted, err := r.validate()
	if err != nil {
		return nil, err
	}
	f := &filter{
		Request: r, asked: Amount{max(r.Resources.CPUs(), 1), r.Resources.MiB(), r.Resources.GPUs()},
		gpuUnit:  strings.TrimSpace(r.Resources.GPUModel + " GPUs"),
		features: wanted, unknownFeature: wanted.unknown(s.features), offers: map[*partition]offer{},
	}
	for _, p := range s.partitions {
		if p.Name == cmp.Or(r.Partition, p.Name) {
			o := offer{p.refusal(r), s.at.Add(startMargin).Add(p.timeLimit(r.TimeLimit))}
			if o.refusal != "" {
				o.refusal = fmt.Sprintf("partition %s %s", p.Name, o.refusal)
			}
			f.offers[p] = o
		}
	}
	if r.Partition != "" && len(f.offers) == 0 {
		return nil, slurmerr.Invalid("partition", "there is none named %.80q", r.Partition)
	}
	return f, nil
}

// try returns n as a candidate, or why the partition that came closest cannot use it.
func (f *filter) try(n *node) (c Candidate, no Rejection) {
	switch {
	case n.unfit != "":
		return c, because(ReasonState, "is ", n.unfit)
	case n.asleep && !f.PowerUp:
		return c, because(ReasonState, "is powered down", "")
	}
	no = because(ReasonPartition, "is not in ", cmp.Or(f.Partition, "any partition"))
	for _, p := range n.partitions {
		o, offered := f.offers[p]
		if !offered {
			continue
		}
		need := f.need(n, p)
		why := f.check(n, p, o, need)
		if why.Reason == "" {
			return Candidate{n.name, p.Name, f.score(n, need)}, why
		}
		if no.Reason == ReasonPartition {
			no = why
		}
	}
	return c, no
}

func (f *filter) score(n *node, need Amount) int {
	share := func(used, need, size int64) float64 { return min(float64(used+need)/float64(max(size, 1)), 1) }
	full := (share(n.used.CPUs, need.CPUs, n.size.CPUs) + share(n.used.MiB, need.MiB, n.size.MiB)) / 2
	if need.GPUs > 0 {
		full = (2*full + share(n.used.GPUs, need.GPUs, n.size.GPUs)) / 3
	}
	score := int(math.Round(MaxScore * full))
	if f.Strategy == Spread {
		return MaxScore - score
	}
	return score
}
