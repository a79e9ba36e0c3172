package apply

import (
	"context"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// qosSite is the QoS as they are and as they should be, by lower-case name.
type qosSite struct {
	stored, desired map[string]*types.V0044Qos
	slots           map[string]string
	tracked         []types.V0044Tres
}

func (p *planner) planQos(ctx context.Context, c client.Client, desired []*types.V0044Qos) error {
	if len(desired) == 0 {
		return nil
	}
	site, err := readQos(ctx, c, slices.ContainsFunc(desired, func(q *types.V0044Qos) bool { return accounting.NamesTres(&q.V0044Qos) }))
	if err != nil {
		return err
	}
	var names []string
	for _, q := range desired {
		name := strings.ToLower(string(q.GetKey()))
		if site.desired[name] != nil {
			p.refuse(q, slurmerr.Invalid("name", "is given twice; Slurm ignores letter case"))
			continue
		}
		site.desired[name] = q
		names = append(names, name)
	}
	// Targets come first: they must exist, and no preempt loop arises on the way.
	ordered, loops := dependenciesFirst(names, site.preempts)
	for _, loop := range loops {
		p.refuse(site.final(loop[0]), slurmerr.Invalid("preempt.list", "makes a loop: %s", strings.Join(loop, " -> ")))
	}
	for _, name := range ordered {
		if q := site.desired[name]; q != nil {
			p.planOneQos(site, q, site.stored[name])
		}
	}
	return nil
}

func readQos(ctx context.Context, c client.Client, withTres bool) (*qosSite, error) {
	list, err := client.Qos(c).List(ctx, client.SkipCache)
	if err != nil {
		return nil, err
	}
	site := &qosSite{stored: map[string]*types.V0044Qos{}, desired: map[string]*types.V0044Qos{}, slots: map[string]string{}}
	for i := range list.Items {
		name := string(list.Items[i].GetKey())
		site.stored[strings.ToLower(name)], site.slots[accounting.Slot(name)] = &list.Items[i], name
	}
	if withTres {
		tres, err := client.Tres(c).List(ctx, client.SkipCache)
		if err != nil {
			return nil, err
		}
		site.tracked = tres.Items
	}
	return site, nil
}

// final returns the named QoS as it will be, or nil.
func (s *qosSite) final(name string) *types.V0044Qos {
	if q := s.desired[strings.ToLower(name)]; q != nil {
		return q
	}
	return s.stored[strings.ToLower(name)]
}

func (s *qosSite) preempts(name string) []string {
	var targets []string
	if q := s.final(name); q != nil {
		for _, target := range q.Preempt.List {
			targets = append(targets, strings.ToLower(target))
		}
	}
	return targets
}

func (p *planner) planOneQos(site *qosSite, q, stored *types.V0044Qos) {
	if err := field.Validate(&q.V0044Qos); err != nil {
		p.refuse(q, err)
		return
	}
	action, have := Create, accounting.NewQos()
	if stored != nil {
		action, have = Update, &stored.V0044Qos
	} else {
		p.refuse(q, site.claim(string(q.GetKey())))
	}
	want := accounting.NewQos()
	field.Merge(want, &q.V0044Qos)
	patch := want.DeepCopy()
	p.refuse(q, accounting.QosPatch(have, patch)...)
	p.refuse(q, accounting.ResolveTres(patch, site.tracked)...)
	for _, target := range patch.Preempt.List {
		if site.final(target) == nil {
			p.refuse(q, slurmerr.Invalid("preempt.list", "there is no QoS %q", target))
		}
	}
	if changes := diff(have, patch); action == Create || len(changes) > 0 {
		p.steps = append(p.steps, Step{Action: action, Kind: "Qos", Key: q.GetKey(), Changes: changes, desired: &types.V0044Qos{V0044Qos: *want}})
	}
}

// claim checks the name of a new QoS.
func (s *qosSite) claim(name string) error {
	if other, taken := s.slots[accounting.Slot(name)]; taken {
		return slurmerr.Invalid("name", "Slurm cannot tell it from %q", other)
	}
	s.slots[accounting.Slot(name)] = name
	return accounting.CheckName(name)
}

func diff(have, patch *api.V0044Qos) []Change {
	var changes []Change
	for _, change := range field.Diff(have, patch) {
		changes = append(changes, Change(change))
	}
	return changes
}
