package conformance

import (
	"fmt"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func TestSharesFollowTheAssociations(t *testing.T) {
	e, ctx, account := New(t), t.Context(), Name("share")
	shares := client.Shares(e.Client)
	for _, obj := range []types.Object{
		&types.V0044Account{V0044Account: api.V0044Account{Name: &account}},
		&types.V0044Association{V0044Assoc: api.V0044Assoc{Cluster: new("lab"), Account: &account, SharesRaw: new(int64(3))}},
		&types.V0044User{V0044User: api.V0044User{Name: new("alice")}},
		&types.V0044Association{V0044Assoc: api.V0044Assoc{Cluster: new("lab"), Account: &account, User: new("alice"), SharesRaw: new(int64(5))}},
	} {
		OK(t, e.Client.Create(ctx, obj, nil))
		if _, placed := obj.(*types.V0044Association); !placed {
			e.DeleteLater(obj)
		}
	}
	var all []types.V0044Share
	Eventually(t, "the controller hearing of the associations", func() bool {
		all = Must(shares.List(ctx))(t).Items
		return len(all) == 4
	})
	var rows []string
	for _, s := range all {
		rows = append(rows, fmt.Sprintf("%s/%s %v %.2f", s.Account(), s.User(), s.Shares, s.SharesNormalized.Number))
		Equal(t, s.Fairshare.Level.Number < 1<<63, true)
		Equal(t, Must(shares.Get(ctx, s.GetKey()))(t).Name, s.Name)
	}
	Equal(t, rows, []string{"root/ unset 0.00", "root/root 1 0.25", account + "/ 3 0.75", account + "/alice 5 1.00"})

	// Slurm ignores its own filters.
	Equal(t, len(Must(shares.List(ctx, client.MatchingFields{"user": "alice", "account": account}))(t).Items), 1)
	Equal(t, len(Must(shares.List(ctx, client.MatchingFields{"user": "absent"}))(t).Items), 0)
	Is(t, Err(client.Shares(e.BadToken()).List(ctx)), client.ErrUnauthorized)
}
