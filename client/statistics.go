package client

import (
	"context"
	"net/http"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// StatisticsInterface reads the controller's statistics, whose key is [types.StatisticsKey].
type StatisticsInterface interface {
	Reader[types.V0044Statistics, types.V0044StatisticsList]
}

// Statistics returns the accessor for the controller's statistics.
func Statistics(c Client) StatisticsInterface {
	return typed[types.V0044Statistics, types.V0044StatisticsList, none, none]{c}
}

var statisticsKind = listOnly(func(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Statistics, types.ListMeta, error) {
	stats, err := statistics[types.V0044Statistics](c.api.SlurmV0044GetDiag(ctx))
	return []types.V0044Statistics{deref(stats)}, types.ListMeta{}, err
})

// DatabaseStatistics returns slurmdbd's counters, as "sacctmgr show stats" shows
// them. It needs Slurm's Administrator level.
func DatabaseStatistics(ctx context.Context, c Client) (stats *api.V0044StatsRec, err error) {
	err = act(ctx, c, "get database", &types.V0044Statistics{}, "", func(ctx context.Context, c *restClient) (err error) {
		stats, err = statistics[api.V0044StatsRec](c.api.SlurmdbV0044GetDiag(ctx))
		return err
	})
	return result(stats, err)
}

func statistics[T any](resp *http.Response, err error) (*T, error) {
	r, err := reply.Decode[struct {
		reply.Envelope
		Statistics *T `json:"statistics"`
	}](resp, err)
	if err == nil && r.Statistics == nil {
		return nil, reply.Broken(false, "the reply lacks its statistics")
	}
	return r.Statistics, err
}
