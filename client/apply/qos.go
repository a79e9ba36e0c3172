package apply

import (
	"strings"

	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

func (p *planner) planQos() {
	// Targets come first: they must exist, and no preempt loop arises on the way.
	ordered, loops := dependenciesFirst(p.qos.order, p.preempts)
	for _, loop := range loops {
		q, _ := p.qos.final(loop[0])
		p.refuse(q, slurmerr.Invalid("preempt.list", "makes a loop: %s", strings.Join(loop, " -> ")))
	}
	for _, name := range ordered {
		if q := p.qos.desired[name]; q != nil {
			p.planOneQos(q, p.qos.stored[name])
		}
	}
}

func (p *planner) preempts(name string) []string {
	var targets []string
	if q, found := p.qos.final(name); found {
		for _, target := range q.Preempt.List {
			targets = append(targets, strings.ToLower(target))
		}
	}
	return targets
}

func (p *planner) planOneQos(q, stored *types.V0044Qos) {
	for _, target := range q.Preempt.List {
		p.refuse(q, p.qos.needed("preempt.list", target))
	}
	if p.refuse(q, field.Validate(&q.V0044Qos)) {
		return
	}
	have, patch := accounting.NewQos(), accounting.NewQos()
	if stored != nil {
		have = &stored.V0044Qos
	}
	field.Merge(patch, q.V0044Qos.DeepCopy())
	p.refuse(q, accounting.QosPatch(have, patch)...)
	p.refuse(q, accounting.ResolveTres(patch, p.tres)...)
	changes := diff(have, patch)
	patch.Name = q.Name
	p.write(stored != nil, &types.V0044Qos{V0044Qos: *patch}, changes)

	// An update that empties the preempt list uses the scratch QoS again, and removes it.
	if len(have.Preempt.List) > 0 && patch.Preempt.List != nil && len(patch.Preempt.List) == 0 {
		p.steps[len(p.steps)-1].need = apiversion.EmptyPreemptList
	} else if left := p.qos.stored[accounting.ScratchQos(have)]; stored != nil && left != nil {
		p.add(Delete, left, nil)
	}
}
