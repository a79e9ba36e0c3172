package apply

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Prune is the option that deletes the objects within its scope that are not desired. Each field
// holds patterns of [path.Match], such as "*" or "bio-*", and letter case is ignored. A kind
// without a pattern loses nothing. The QoS normal, and root as an account, as a user and as their
// two associations, are never deleted.
//
// It is a mistake if an object that stays still needs one that would go.
type Prune struct {
	// Qos, Accounts and Users match names.
	Qos, Accounts, Users []string
	// Associations match "cluster/account", and cover that account's association with all that
	// lies below it once the desired accounts have moved. "lab/root" is the whole cluster.
	Associations []string
}

func (scope Prune) applyTo(p *planner) {
	p.prune.Qos = append(p.prune.Qos, p.patterns("Qos", scope.Qos, 0)...)
	p.prune.Accounts = append(p.prune.Accounts, p.patterns("Account", scope.Accounts, 0)...)
	p.prune.Users = append(p.prune.Users, p.patterns("User", scope.Users, 0)...)
	p.prune.Associations = append(p.prune.Associations, p.patterns("Association", scope.Associations, 1)...)
}

// patterns returns those that are sound, in lower case.
func (p *planner) patterns(kind string, given []string, slashes int) (sound []string) {
	for _, pattern := range given {
		switch _, err := path.Match(pattern, ""); {
		case err != nil || strings.Count(pattern, "/") != slashes || slices.Contains(strings.Split(pattern, "/"), ""):
			p.refusePattern(kind, "%q is not a pattern such as %q", pattern, strings.Repeat("cluster/", slashes)+"name-*")
		case strings.Contains(pattern, ","):
			p.refusePattern(kind, "%q holds a comma; give each pattern by itself", pattern)
		default:
			sound = append(sound, strings.ToLower(pattern))
		}
	}
	return sound
}

func (p *planner) refusePattern(kind, format string, args ...any) {
	p.problems = append(p.problems, slurmerr.Label(slurmerr.New(client.ErrInvalid, format, args...), "prune", kind, ""))
}

// checkPruneClusters finds a misspelt cluster. An account may be missing because an earlier run has pruned it.
func (p *planner) checkPruneClusters() {
	for _, pattern := range p.prune.Associations {
		cluster, _, _ := strings.Cut(pattern, "/")
		if !slices.ContainsFunc(p.tree.all, func(n *node) bool { return matches([]string{cluster}, n.cluster) }) {
			p.refusePattern("Association", "%q matches no cluster", pattern)
		}
	}
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

func (t *table[P]) markPruned(patterns []string, protected string) {
	for name := range t.stored {
		// A scratch object may be in use by another writer.
		if _, desired := t.desired[name]; !desired && name != protected && !accounting.IsScratch(name) && matches(patterns, name) {
			t.pruned[name] = true
		}
	}
}

func (p *planner) markPruned() {
	p.qos.markPruned(p.prune.Qos, accounting.NormalQos)
	p.accounts.markPruned(p.prune.Accounts, accounting.Root)
	p.users.markPruned(p.prune.Users, accounting.Root)
	p.checkPruneClusters()
	covered := map[*node]bool{}
	for _, n := range p.tree.all {
		if covered[n.goal.parent] || n.user == "" && matches(p.prune.Associations, n.cluster+"/"+n.account) {
			covered[n], n.pruned = true, n.desired == nil && !accounting.BuiltIn(&n.have.V0044Assoc)
		}
	}
}

// checkPartitions costs a list, and only if a QoS would go.
func (p *planner) checkPartitions(ctx context.Context, c client.Client) error {
	if len(p.qos.pruned) == 0 {
		return nil
	}
	partitions, err := client.Partitions(c).List(ctx, client.SkipCache)
	if err != nil {
		return err
	}
	for i := range partitions.Items {
		p.refuse(&partitions.Items[i], p.qos.kept("qos.assigned", partitions.Items[i].Qos.Assigned))
	}
	return nil
}

// checkPruned refuses what stays and needs something that goes. planQos and planAccounts have checked the desired ones.
func (p *planner) checkPruned() {
	for _, name := range p.qos.storedNames() {
		if q := p.qos.stored[name]; p.qos.desired[name] == nil && !p.qos.pruned[name] {
			for _, target := range q.Preempt.List {
				p.refuse(q, p.qos.kept("preempt.list", target))
			}
		}
	}
	for _, name := range p.accounts.storedNames() {
		if a := p.accounts.stored[name]; p.accounts.pruned[name] {
			p.refuse(a, accounting.CheckDeletable(*a.Name))
		} else if r := p.roles[name]; p.accounts.desired[name] == nil && !accounting.IsScratch(name) {
			for _, user := range except(r.direct, r.doubtful) {
				p.refuse(a, p.users.kept("coordinators", user))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.users.pruned)) {
		p.refuse(p.users.stored[name], accounting.CheckDeletable(*p.users.stored[name].Name))
	}
	for _, n := range p.tree.all {
		if !n.pruned {
			p.checkNeeds(n)
		}
	}
}

func (p *planner) checkNeeds(n *node) {
	if parent := n.goal.parent; parent != nil && parent.pruned {
		p.refuse(n.have, slurmerr.Invalid(n.parentPath(), "association %q would be pruned; describe it too", parent.have.GetKey()))
	}
	// checkReferences has seen to a new one's.
	if n.exists {
		p.refuse(n.have, p.accounts.kept("account", n.account), p.users.kept("user", n.user))
	}
	p.refuse(n.have, p.qos.kept("default.qos", n.goal.defaultQos))
	for _, name := range slices.Concat(n.goal.qos, n.goal.plus) {
		p.refuse(n.have, p.qos.kept("qos", name))
	}
}
