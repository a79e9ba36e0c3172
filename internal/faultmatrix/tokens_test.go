package faultmatrix

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func (s *site) with(token auth.Provider) client.Client {
	return s.NewClient(func(cfg *client.Config) { cfg.Token = token })
}

func says(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one that says %q", err, text)
	}
}

func TestABadTokenAgainstEachVerb(t *testing.T) {
	onSite(t, func(s *site) {
		all := reads(s.submit(Name("job")))
		for name, prepare := range writes() {
			all[name] = prepare(s).run
		}
		for name, run := range all {
			if err := run(s.t.Context(), s.BadToken()); !errors.Is(err, client.ErrUnauthorized) {
				s.t.Errorf("%s: %v", name, err)
			}
		}
	})
}

// Slurm reports a bad token differently on each of these.
func TestARefusedTokenIsRenewed(t *testing.T) {
	onSite(t, func(s *site) {
		all, name := reads("1"), Name("renewed")
		for verb, run := range map[string]call{
			"nodes": all["Node.List"], "partitions": all["Partition.List"], "shares": all["Share.List"], "QoS": all["Qos.List"],
			"submit": func(ctx context.Context, c client.Client) error {
				return Err(client.Jobs(c).Create(ctx, heldJob(name)))
			},
			"ping": func(ctx context.Context, c client.Client) error {
				pings, err := client.ControllerPings(c).List(ctx)
				if err == nil && !pings.Items[0].Responding {
					return errors.New("the controller is said to be down")
				}
				return err
			},
			"write to accounting": func(ctx context.Context, c client.Client) error {
				body := api.V0044OpenapiSlurmdbdQosResp{Qos: api.V0044QosList{{Name: &name}}}
				return errors.Join(Err(c.API().SlurmdbV0044PostQosWithResponse(ctx, nil, body)), client.Qos(s.Client).Delete(ctx, types.ObjectKey(name)))
			},
		} {
			asked := 0
			c := s.with(auth.Cached(auth.Func(func(ctx context.Context) (string, error) {
				if asked++; asked == 1 {
					return fake.Token("", time.Hour), nil // looks fresh, and is refused
				}
				return s.Config.Token.Token(ctx)
			})))
			if err := run(s.t.Context(), c); err != nil || asked != 2 {
				s.t.Errorf("%s: asked for %d tokens, and got %v", verb, asked, err)
			}
		}
		Equal(s.t, len(s.jobsNamed(name)), 1)
	})
}

func TestABadTokenIsToldFromAnOutageOfAccounting(t *testing.T) {
	onSite(t, func(s *site) {
		get := func(c client.Client) error { return Err(client.Qos(c).Get(s.t.Context(), "normal")) }
		// The bindings write without reading first. That write has not run, so its outcome is known.
		post := func() (err error) {
			c := s.NewClient(func(cfg *client.Config) {
				cfg.MaxRetries, cfg.OnRequest = -1, func(_ context.Context, r client.RequestReport) { err = r.Err }
			})
			Must(c.API().SlurmdbV0044DeleteSingleQosWithResponse(s.t.Context(), "absent"))(s.t)
			return err
		}
		for _, d := range []fake.Daemon{fake.Slurmdbd, fake.MariaDB} {
			s.while(d, func() {
				Is(s.t, get(s.BadToken()), client.ErrUnauthorized)
				err := get(s.Client)
				Is(s.t, err, client.ErrUnavailable)
				says(s.t, err, "the controller accepts the token")
				Is(s.t, post(), client.ErrUnavailable)
				Is(s.t, Err(client.Partitions(s.Client).List(s.t.Context())), client.ErrUnavailable)
			})
			Eventually(s.t, "accounting answering", func() bool { return get(s.Client) == nil })
		}
		s.while(fake.Slurmctld, func() {
			err := get(s.BadToken())
			Is(s.t, err, client.ErrUnavailable)
			says(s.t, err, "slurmdbd is down or the token was refused")
		})
	})
}

func TestActingAsAUser(t *testing.T) {
	onSite(t, func(s *site) {
		ctx := s.t.Context()
		owner := func(ctx context.Context, c client.Client) string {
			return Must(client.Jobs(c).Create(ctx, heldJob(Name("job"))))(s.t).UserName
		}
		alice := s.NewClient(func(cfg *client.Config) { cfg.User = "alice" })
		Equal(s.t, []string{owner(ctx, alice), owner(auth.AsUser(ctx, "bob"), alice), owner(auth.AsUser(ctx, "bob"), s.Client), owner(ctx, s.Client)},
			[]string{"alice", "bob", "bob", "root"})
		Is(s.t, client.Jobs(alice).Delete(ctx, s.submit(Name("job"))), client.ErrForbidden)
		Is(s.t, Err(client.Qos(alice).Create(ctx, api.V0044Qos{Name: new(Name("qos"))})), client.ErrForbidden)
		// Only an administrator's token can act for another.
		Is(s.t, Err(client.Jobs(s.As("alice")).Create(auth.AsUser(ctx, "root"), heldJob("never"))), client.ErrUnauthorized)
		Is(s.t, Err(client.Qos(s.As("alice")).List(auth.AsUser(ctx, "root"))), client.ErrUnauthorized)
	})
}
