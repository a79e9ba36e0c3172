package client

import (
	"context"
	"net/http"

	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// LicenseInterface reads the licences that the controller hands out. They cannot be written.
type LicenseInterface interface {
	Reader[types.V0044License, types.V0044LicenseList]
}

// Licenses returns the accessor for licences.
func Licenses(c Client) LicenseInterface {
	return typed[types.V0044License, types.V0044LicenseList, none, none]{c}
}

var licenseKind = listOnly(listLicenses)

func listLicenses(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044License, types.ListMeta, error) {
	type licensesReply struct {
		reply.Envelope
		Licenses []types.V0044License `json:"licenses"`
	}
	r, err := reply.List(ctx, func(r *licensesReply) *[]types.V0044License { return &r.Licenses }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmV0044GetLicenses(ctx) })
	return r.Licenses, types.ListMeta{}, err
}
