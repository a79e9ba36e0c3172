// Package testenv gives a test its cluster: the fake, or real Slurm when the
// tests are built with the tag slurm and run under hack/slurm-lab.
// SLURM_TEST_API_VERSION pins the API version of every client.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/types"
)

// Env is one cluster. Tests share the real one and run in turn, so each
// names its objects with Name and removes them.
type Env struct {
	// Client acts as root.
	Client client.Client
	// Config is Client's configuration.
	Config client.Config
	// Fake is the cluster, or nil on real Slurm.
	Fake *fake.Cluster

	t testing.TB
	// newest is the last API version that the cluster serves.
	newest string
}

// New returns the cluster that this build tests.
func New(t testing.TB) *Env {
	if onSlurm {
		return Slurm(t)
	}
	return Fake(t)
}

// Fake returns a new fake cluster.
func Fake(t testing.TB) *Env {
	cluster := fake.NewCluster()
	return newEnv(t, cluster.Config(), cluster)
}

func newEnv(t testing.TB, cfg client.Config, cluster *fake.Cluster) *Env {
	cfg.APIVersion = pinned
	e := &Env{Client: Must(client.New(cfg))(t), Config: cfg, Fake: cluster, t: t, newest: V45}
	if e.Real() {
		e.newest = lab.newest
	}
	return e
}

// Slurm returns the lab's cluster. It is found by the lab's own variable, so
// that a SLURMRESTD_URL in the shell never sends the tests to a real site.
func Slurm(t testing.TB) *Env {
	t.Helper()
	port := os.Getenv("SLURM_LAB_PORT")
	if port == "" {
		t.Fatal("SLURM_LAB_PORT is not set; run make test-slurm")
	}
	return newEnv(t, client.Config{Server: "http://127.0.0.1:" + port, Token: auth.Static(os.Getenv("SLURM_JWT"))}, nil)
}

// Real reports whether the cluster is real Slurm.
func (e *Env) Real() bool { return e.Fake == nil }

// NewClient returns a client whose configuration is Config after edit.
func (e *Env) NewClient(edit func(*client.Config)) client.Client {
	e.t.Helper()
	cfg := e.Config
	edit(&cfg)
	return Must(client.New(cfg))(e.t)
}

// As returns a client with the token of a Unix user: alice or bob.
func (e *Env) As(user string) client.Client {
	e.t.Helper()
	token := fake.Token(user, time.Hour)
	if e.Real() {
		token = e.Run("scontrol", "token", "username="+user)
	}
	return e.NewClient(func(cfg *client.Config) { cfg.Token = auth.Static(token) })
}

// BadToken returns a client whose token the cluster refuses.
func (e *Env) BadToken() client.Client {
	return e.NewClient(func(cfg *client.Config) { cfg.Token = auth.Static(fake.Token("root", -time.Hour)) })
}

// Run runs one of Slurm's commands on the real cluster and returns its trimmed output.
func (e *Env) Run(command ...string) string {
	e.t.Helper()
	return e.Lab("run", command...)
}

// Lab runs a verb of hack/slurm-lab on the real cluster, such as "stop" with a daemon's name.
func (e *Env) Lab(verb string, args ...string) string {
	e.t.Helper()
	if !e.Real() {
		e.t.Fatal("the fake has no commands; check Real first")
	}
	cmd := exec.Command(os.Getenv("SLURM_LAB"), append([]string{verb, os.Getenv("SLURM_LAB_PORT")}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		e.t.Fatalf("%s %q: %v\n%s%s", verb, args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Name returns a lower-case name that no other test uses.
func Name(prefix string) string { return fmt.Sprintf("%s-%06x", prefix, rand.N(1<<24)) }

// DeleteLater deletes obj when the test ends, if it still exists.
func (e *Env) DeleteLater(obj types.Object) {
	e.t.Cleanup(func() {
		Eventually(e.t, "deleting "+string(obj.GetKey()), func() bool {
			// A conflict passes once accounting has heard that a job has ended.
			err := e.Client.Delete(context.Background(), obj, client.Cascade)
			if err != nil && !errors.Is(err, client.ErrNotFound) && !errors.Is(err, client.ErrConflict) {
				e.t.Errorf("cleaning up: %v", err)
			}
			return !errors.Is(err, client.ErrConflict)
		})
	})
}
