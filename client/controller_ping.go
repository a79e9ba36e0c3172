package client

import (
	"context"
	"errors"
	"slices"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/reply"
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

// tokenCheckTime is how long a controller gets to refuse a token. A live one does
// so at once, while slurmrestd waits 10 seconds for a dead one.
const tokenCheckTime = 5 * time.Second

func pingControllers(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044ControllerPing, types.ListMeta, error) {
	ping := func() ([]types.V0044ControllerPing, types.ListMeta, error) {
		r, err := reply.Decode[pingsReply[types.V0044ControllerPing]](c.api.SlurmV0044GetPing(ctx))
		return r.Pings, types.ListMeta{}, present(r.Pings, err)
	}
	pings, meta, err := ping()
	if err != nil || slices.ContainsFunc(pings, func(p types.V0044ControllerPing) bool { return p.Responding }) {
		return pings, meta, err
	}
	// A bad token reads alike. Licences are a small list that tells the two apart.
	brief, cancel := context.WithTimeout(quietly(ctx), tokenCheckTime)
	defer cancel()
	switch _, _, err := listLicenses(brief, c, ListOptions{}); {
	case err == nil: // the token has been renewed, or the controller is back
		return ping()
	case errors.Is(err, ErrUnauthorized), ctx.Err() != nil:
		return nil, meta, err
	}
	return pings, meta, nil
}

// PingDatabase asks slurmdbd, and its backup if there is one, whether they are up.
// It is [ErrUnavailable] if neither is, and [ErrUnauthorized] for a token that the controller refuses too.
func PingDatabase(ctx context.Context, c Client) (pings []api.V0044SlurmdbdPing, err error) {
	err = act(ctx, c, "ping the database of", &types.V0044Cluster{}, "", func(ctx context.Context, c *restClient) error {
		r, err := reply.Decode[pingsReply[api.V0044SlurmdbdPing]](c.api.SlurmdbV0044GetPing(ctx))
		if err = present(r.Pings, err); err == nil {
			pings = r.Pings
		}
		return err
	})
	return pings, err
}
