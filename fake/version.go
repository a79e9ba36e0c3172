package fake

import (
	"net/http"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/internal/apiversion"
)

// SetAPIVersions makes the cluster serve only the given versions, each with the
// endpoints that it has. A new cluster serves "v0.0.42" to "v0.0.45", as Slurm 26.05
// does; "v0.0.42" alone stands for 24.11. Replies keep the fields and the behaviour of 26.05.
func (c *Cluster) SetAPIVersions(versions ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.versions = slices.Clone(versions)
}

// serves reports whether the cluster has a request's endpoint in its version.
func (c *Cluster) serves(r *http.Request, version string) bool {
	route := apiversion.Parse(r.Method, strings.TrimPrefix(r.URL.EscapedPath(), "/"))
	return slices.Contains(c.versions, version) && route.Check(version, "", nil) == nil
}
