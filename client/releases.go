package client

import (
	"bytes"
	"context"
	"net/http"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/slurmclient/slurm-client/internal/apiversion"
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
