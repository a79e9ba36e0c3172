package testenv

import (
	"cmp"
	"errors"
	"os"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/apiversion"
)

// The API versions, for Has and its kin.
const (
	V43 = apiversion.V43
	V44 = apiversion.Native
	V45 = apiversion.V45
)

// pinned is the version that every client speaks, or "" to let each find one.
var pinned = os.Getenv("SLURM_TEST_API_VERSION")

// labs holds the release of each Debian suite, and its newest API.
var labs = map[string]struct{ release, newest string }{"forky": {"26.05", V45}, "trixie": {"24.11", apiversion.V42}}

var lab = labs[cmp.Or(os.Getenv("SLURM_LAB_SUITE"), "forky")]

// Release returns the cluster's Slurm release, such as "26.05".
func (e *Env) Release() string {
	if e.Real() {
		return lab.release
	}
	return labs["forky"].release
}

// Has reports whether the client can use what came with an API version.
func (e *Env) Has(version string) bool { return version <= cmp.Or(e.Config.APIVersion, e.newest) }

// Version returns the version that most requests go in.
func (e *Env) Version() string { return cmp.Or(e.Config.APIVersion, min(e.newest, V44)) }

// Lacks is the opposite of Has. Where it is true, it first checks that err is a refusal by the client itself.
func (e *Env) Lacks(version string, err error) bool {
	e.t.Helper()
	if e.Has(version) {
		return false
	}
	Is(e.t, err, client.ErrUnsupported)
	if refusal, _ := errors.AsType[*client.Error](err); refusal.StatusCode != 0 {
		e.t.Fatalf("the request was sent: %v", err)
	}
	return true
}

// Is is the function Is for a call that needs version, and Lacks where that is missing.
func (e *Env) Is(version string, err, want error) {
	e.t.Helper()
	if !e.Lacks(version, err) {
		Is(e.t, err, want)
	}
}

// Needs ends a test that cannot go on without version, once Lacks has checked err.
func (e *Env) Needs(t testing.TB, version string, err error) {
	t.Helper()
	if e.Lacks(version, err) {
		t.Skipf("ends here, refused as it should be: %v", err)
	}
}

// Twin returns a new fake cluster that serves the same API versions.
func (e *Env) Twin() *Env {
	twin := Fake(e.t)
	if twin.newest = e.newest; e.newest != V45 {
		twin.Fake.SetAPIVersions(e.newest)
	}
	return twin
}
