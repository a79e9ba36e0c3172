package apply

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/bindings"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// UsersAreCoords differs on Slurm 24.11 in two ways. It also makes the users of each account below coordinators
// of their own. And a change to it passes through the clusters in order, and stops at the first that lacks the account.
// Both are slurmdbd's doing, so the release decides and not the API version.

// readOldFlag costs a small list, and only if the flag is in use.
func (p *planner) readOldFlag(ctx context.Context, c client.Client) error {
	accounts := slices.AppendSeq(slices.Collect(maps.Values(p.accounts.stored)), maps.Values(p.accounts.desired))
	if !slices.ContainsFunc(accounts, func(a *types.V0044Account) bool {
		return slices.Contains(a.Flags, usersAreCoords) || p.tree.hasFlag(fold(a.Name), true)
	}) {
		return nil
	}
	b, ok := c.API().(*bindings.API)
	if !ok {
		return slurmerr.Label(slurmerr.New(client.ErrUnsupported, "the client's API method does not lead to a client made by New"), "plan", "", "")
	}
	r, err := reply.Decode[struct {
		reply.Envelope
		Meta api.V0044OpenapiMeta `json:"meta"`
	}](b.Raw.SlurmdbV0044GetTres(ctx))
	p.oldFlag = strings.HasPrefix(r.Meta.Slurm.Release, "24.11.")
	return slurmerr.Label(err, "list", "Tres", "")
}

// flagGrants reports whether UsersAreCoords makes user a coordinator of account as one of its users.
func (p *planner) flagGrants(user, account string) bool {
	return slices.ContainsFunc(p.tree.ofUser[user], func(n *node) bool {
		return n.exists && n.account == account && (p.roles[account].flagged || p.oldFlag && p.belowFlag(n))
	})
}

// belowFlag leaves out root, which is in no lineage.
func (p *planner) belowFlag(n *node) bool {
	for above := n.now.parent; above != nil && above.now.parent != nil; above = above.now.parent {
		if deref(p.roles[above.account]).flagged {
			return true
		}
	}
	return false
}

// widened returns the users whom an account's flag reaches only on Slurm 24.11.
func (p *planner) widened(account string) (users []string) {
	if !p.oldFlag {
		return nil
	}
	for _, top := range p.tree.ofAccount[account] {
		top.eachAccount(func(n *node) {
			for _, child := range n.children {
				if n != top && child.user != "" {
					users = append(users, child.user)
				}
			}
		})
	}
	return users
}

func (p *planner) noteWideFlags() {
	for _, name := range p.accounts.order {
		if p.roles[name].flagged && len(p.widened(name)) > 0 {
			p.note(p.accounts.desired[name], "flags", "on Slurm 24.11, UsersAreCoords also makes the users of each account below it coordinators of that account")
		}
	}
}

// clusters returns their names in Slurm's order, as long as resolveTree has not run.
func (t *tree) clusters() (names []string) {
	for _, n := range t.all {
		if n.exists && !slices.Contains(names, n.cluster) {
			names = append(names, n.cluster)
		}
	}
	return names
}

// orderForOldFlag has associations created cluster by cluster, and refuses a flag that cannot reach one.
func (p *planner) orderForOldFlag() {
	if !p.oldFlag {
		return
	}
	clusters := p.tree.clusters()
	slices.SortStableFunc(p.tree.desired, func(a, b *node) int {
		return slices.Index(clusters, a.cluster) - slices.Index(clusters, b.cluster)
	})
	for _, name := range p.accounts.order {
		a, gap := p.accounts.desired[name], ""
		for _, cluster := range clusters {
			switch n := p.tree.byKey[nodeKey{cluster: cluster, account: name}]; {
			case n == nil:
				gap = cmp.Or(gap, cluster)
			case gap != "" && n.flagged() != slices.Contains(a.Flags, usersAreCoords):
				p.refuse(a, slurmerr.New(client.ErrUnsupported,
					"Slurm 24.11 changes UsersAreCoords in cluster %q only if the account is in cluster %q too", cluster, gap))
			}
		}
	}
}
