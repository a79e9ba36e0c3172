package testenv

import (
	"context"
	"strings"

	"github.com/slurmclient/slurm-client/internal/demo"
)

// Demo runs an example on the cluster and returns what it printed.
func (e *Env) Demo(run func(context.Context, *demo.Site) error) string {
	e.t.Helper()
	var out strings.Builder
	if err := run(e.t.Context(), &demo.Site{Client: e.Client, Fake: e.Fake, Out: &out}); err != nil {
		e.t.Fatalf("%v, after printing:\n%s", err, &out)
	}
	return out.String()
}
