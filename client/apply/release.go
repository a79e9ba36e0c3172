package apply

import (
	"context"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/types"
)

// checkRelease refuses the steps that the client would refuse on this API version.
// It costs a small list for each kind of need, and only if a step has it.
func (p *planner) checkRelease(ctx context.Context, c client.Client) error {
	verdicts := map[apiversion.Need]error{{}: nil}
	for _, step := range p.steps {
		verdict, known := verdicts[step.need]
		if !known {
			verdict = c.List(step.need.On(ctx), &types.V0044TresList{}, client.SkipCache)
			if verdict != nil && !apiversion.TooOld(verdict) {
				return verdict
			}
			verdicts[step.need] = verdict
		}
		p.refuse(step.request, verdict)
	}
	return nil
}
