package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// ControllerPingInterface asks each controller whether it is up.
//
// A controller that is down is no error: its ping has Responding false. A bad
// token, which Slurm reports in the same way, is [ErrUnauthorized]. Telling the
// two apart takes up to 5 seconds when no controller answers.
type ControllerPingInterface interface {
	Reader[types.V0044ControllerPing, types.V0044ControllerPingList]
}

// ControllerPings returns the accessor for the controllers' pings.
func ControllerPings(c Client) ControllerPingInterface {
	return typed[types.V0044ControllerPing, types.V0044ControllerPingList, none, none]{c}
}

var controllerPingKind = listOnly(pingControllers)

type pingsReply[T any] struct {
	reply.Envelope
	Pings []T `json:"pings"`
}

func pingControllers(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044ControllerPing, types.ListMeta, error) {
	r, err := reply.Decode[pingsReply[types.V0044ControllerPing]](c.api.SlurmV0044GetPing(ctx))
	if err = present(r.Pings, err); err == nil && !slices.ContainsFunc(r.Pings, func(p types.V0044ControllerPing) bool { return p.Responding }) {
		err = checkToken(ctx, c)
	}
	return r.Pings, types.ListMeta{}, err
}

// PingDatabase asks slurmdbd, and its backup if there is one, whether they are up.
// It is [ErrUnavailable] if neither is, and [ErrUnauthorized] for a token that the controller refuses too.
func PingDatabase(ctx context.Context, c Client) (pings []api.V0044SlurmdbdPing, err error) {
	err = act(ctx, c, "ping the database of", &types.V0044Cluster{}, "", func(ctx context.Context, c *restClient) error {
		r, err := reply.Decode[pingsReply[api.V0044SlurmdbdPing]](c.api.SlurmdbV0044GetPing(ctx))
		if slurmerr.Has(err, 7000) {
			return cmp.Or(checkToken(ctx, c), err)
		}
		if err = present(r.Pings, err); err == nil {
			pings = r.Pings
		}
		return err
	})
	return pings, err
}

// tokenCheckTime is how long a controller gets to refuse a token. A live one does
// so at once, while slurmrestd waits 10 seconds for a dead one.
const tokenCheckTime = 5 * time.Second

// checkToken is for replies that read alike for an outage and a bad token. It asks a
// small endpoint that tells them apart, and fails if the token is refused or ctx ends first.
func checkToken(ctx context.Context, c *restClient) error {
	brief, cancel := context.WithTimeout(quietly(ctx), tokenCheckTime)
	defer cancel()
	if _, _, err := listLicenses(brief, c, ListOptions{}); errors.Is(err, ErrUnauthorized) || ctx.Err() != nil {
		return err
	}
	return nil
}
