package client

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// errNotYet asks poll for another try.
var errNotYet = errors.New("not yet")

// poll calls try, less and less often, until it neither says errNotYet nor meets an outage.
func poll[T any](ctx context.Context, try func() (*T, error)) (*T, error) {
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.3, Jitter: 0.2, Steps: 100, Cap: 5 * time.Second}
	for {
		obj, err := try()
		if !errors.Is(err, errNotYet) && !errors.Is(err, ErrUnavailable) {
			return obj, err
		}
		select {
		case <-time.After(backoff.Step()):
			continue
		case <-ctx.Done():
		}
		if errors.Is(err, errNotYet) {
			return nil, ctx.Err()
		}
		e := slurmerr.Recast(err, ErrUnavailable, "%v, during an outage", ctx.Err())
		e.Cause = ctx.Err()
		return nil, e
	}
}
