package client

import (
	"bytes"
	"context"
	"net/http"
	"strings"

	json "github.com/goccy/go-json"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/types"
)

// sendV45 sends a request that the bindings lack. path is escaped, and body may be nil.
func (c *restClient) sendV45(ctx context.Context, method, path string, body any) (*http.Response, error) {
	var data []byte
	if body != nil {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.api.Server+"slurm/"+apiversion.V45+"/"+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return c.api.Client.Do(req)
}

// requireForJob keeps from older releases what would end their slurmrestd.
func requireForJob(ctx context.Context, d *api.V0044JobDescMsg) context.Context {
	if strings.Trim(deref(d.GroupId), "0123456789") != "" {
		return apiversion.Require(ctx, apiversion.Native, "before Slurm 25.11, a group's name in group_id ends slurmrestd; give its number")
	}
	for _, path := range []*string{d.StandardInput, d.StandardOutput, d.StandardError} {
		if path != nil && *path == "" {
			return apiversion.Require(ctx, apiversion.Native, "reading a job with an empty standard input, output or error ends slurmrestd of Slurm 24.11; name a file")
		}
	}
	return ctx
}

// mendJob makes a job of another version read as in v0.0.44.
func mendJob(j *types.V0044Job) {
	if j.JobResources != nil {
		j.JobResources.SelectType = nativeSelectType(j.JobResources.SelectType)
	}
	if j.StandardError == "(null)" && j.StderrExpanded == "" { // v0.0.42 on Slurm 26.05, for none
		j.StandardError = ""
	}
}

// nativeSelectType spells v0.0.45's names, such as CR_CORE_MEMORY, as v0.0.44 does: CORE, MEMORY.
func nativeSelectType[E interface {
	~string
	Valid() bool
}](names []E) []E {
	if len(names) == 0 || names[0].Valid() {
		return names
	}
	native := []E{}
	for _, name := range names {
		unit, withMemory := strings.CutSuffix(strings.TrimPrefix(string(name), "CR_"), "_MEMORY")
		if E(unit).Valid() {
			native = append(native, E(unit))
		}
		if withMemory {
			native = append(native, "MEMORY")
		}
	}
	return native
}
