package client

import (
	"context"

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
	r, err := reply.Decode[struct {
		reply.Envelope
		Licenses []types.V0044License `json:"licenses"`
	}](c.api.SlurmV0044GetLicenses(ctx))
	return r.Licenses, types.ListMeta{}, err
}
