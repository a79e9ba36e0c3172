//go:build slurm

package faultmatrix

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// whoIs returns whom both daemons take c for, or why they refuse it.
func (s *site) whoIs(c client.Client) string {
	_, accounting := client.Qos(c).Get(s.t.Context(), "normal")
	job, err := client.Jobs(c).Create(s.t.Context(), heldJob(Name("job")))
	if Equal(s.t, Reason(accounting), Reason(err)); err != nil {
		return Reason(err)
	}
	return job.UserName
}

func TestMintedTokens(t *testing.T) {
	onSite(t, func(s *site) {
		path := os.Getenv("SLURM_JWT_KEY_FILE")
		key := Must(os.ReadFile(path))(t)
		Equal(t, s.whoIs(s.with(auth.Key(key, "alice"))), "alice")
		Equal(t, s.whoIs(s.with(auth.KeyFile(path, "root"))), "root")

		rotated := filepath.Join(t.TempDir(), "key")
		OK(t, os.WriteFile(rotated, []byte("the key of last year"), 0o600))
		c := s.with(auth.KeyFile(rotated, "bob"))
		Equal(t, s.whoIs(c), "unauthorized")
		OK(t, os.WriteFile(rotated, key, 0o600))
		Equal(t, s.whoIs(c), "bob")
	})
}

func TestATokenIsRenewedBeforeItExpires(t *testing.T) {
	onSite(t, func(s *site) {
		mint := func() string { return s.Run("scontrol", "token", "username=alice", "lifespan=4") }
		first, refusals := s.with(auth.Static(mint())), 0
		renewing := s.NewClient(func(cfg *client.Config) {
			cfg.Token = auth.Cached(auth.Func(func(context.Context) (string, error) { return mint(), nil }))
			cfg.OnRequest = func(_ context.Context, r client.RequestReport) { refusals += r.Attempts - 1 }
		})
		Eventually(t, "the first token expiring", func() bool {
			Must(client.Nodes(renewing).Get(t.Context(), "n0"))(t)
			return Reason(Err(client.Nodes(first).Get(t.Context(), "n0"))) == "unauthorized"
		})
		Equal(t, s.whoIs(first), "unauthorized")
		Equal(t, s.whoIs(renewing), "alice")
		Equal(t, refusals, 0)
	})
}

func TestPastedTokensAndARotatedFile(t *testing.T) {
	onSite(t, func(s *site) {
		path := filepath.Join(t.TempDir(), "token")
		fromFile := s.with(auth.File(path))
		Equal(t, s.whoIs(fromFile), "unauthorized")
		for _, user := range []string{"alice", "bob"} {
			printed := s.Run("scontrol", "token", "username="+user)
			bare := strings.TrimPrefix(printed, "SLURM_JWT=")
			for _, pasted := range []string{bare, printed + "\n", "\ufeff" + printed + "\r\n", `export SLURM_JWT="` + bare + "\"\n"} {
				Equal(t, s.whoIs(s.with(auth.Static(pasted))), user)
				OK(t, os.WriteFile(path, []byte(pasted), 0o600))
				Equal(t, s.whoIs(fromFile), user)
			}
		}
	})
}

func TestUnixSocketFromTheEnvironment(t *testing.T) {
	onSite(t, func(s *site) {
		t.Setenv("SLURMRESTD_URL", "unix://"+os.Getenv("SLURMRESTD_SOCKET"))
		Equal(t, s.whoIs(Must(client.New(Must(client.ConfigFromEnv())(t)))(t)), "root")
	})
}
