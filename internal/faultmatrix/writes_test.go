package faultmatrix

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// write is a call that is ready to run.
type write struct {
	run call
	// effects counts how often the cluster shows it to have been carried out. It is nil if nothing shows.
	effects func() int
	// prepares says that its first write only prepares the one that counts.
	prepares bool
	// recovers says that it looks for itself whether a write with a lost reply took effect.
	recovers bool
	// grace is how long its documentation lets it outlive its context.
	grace time.Duration
}

// writes returns every verb of every kind that changes something. Each function makes what its call needs.
func writes() map[string]func(*site) write {
	all := jobWrites()
	addWrites(all, "Qos", client.Qos, newQos, &api.V0044Qos{Priority: api.Uint32(7)}, func(q *types.V0044Qos) bool { return q.Priority.Number == 7 })
	addWrites(all, "Account", client.Accounts, func(*site) (types.ObjectKey, api.V0044Account) {
		name := Name("account")
		return types.ObjectKey(name), api.V0044Account{Name: &name}
	}, &api.V0044Account{Description: new("new")}, func(a *types.V0044Account) bool { return *a.Description == "new" })
	addWrites(all, "User", client.Users, func(*site) (types.ObjectKey, api.V0044User) {
		name := Name("user")
		return types.ObjectKey(name), api.V0044User{Name: &name}
	}, &api.V0044User{AdministratorLevel: []api.V0044UserAdministratorLevel{"Operator"}},
		func(u *types.V0044User) bool { return u.AdministratorLevel[0] == "Operator" })
	addWrites(all, "Association", client.Associations, func(s *site) (types.ObjectKey, api.V0044Assoc) {
		name := Name("account")
		Must(client.Accounts(s.Client).Create(s.t.Context(), api.V0044Account{Name: &name}))(s.t)
		return types.AssociationKey("lab", name, "", ""), api.V0044Assoc{Cluster: new("lab"), Account: &name, User: new("")}
	}, &api.V0044Assoc{Priority: api.Uint32(7)}, func(a *types.V0044Association) bool { return a.Priority.Number == 7 })
	addWrites(all, "Reservation", client.Reservations, newReservation,
		&api.V0044ReservationDescMsg{Users: []string{"bob"}}, func(r *types.V0044Reservation) bool { return r.Users == "bob" })
	addWrites(all, "Partition", client.Partitions, func(*site) (types.ObjectKey, types.PartitionRequest) {
		name := Name("part")
		return types.ObjectKey(name), types.PartitionRequest{Name: &name}
	}, &types.PartitionRequest{PriorityTier: new(int64(7))}, func(p *types.V0044Partition) bool { return p.Priority.Tier == 7 })
	addWrites(all, "Node", client.Nodes, newNode, &commented, hasComment)
	addCreateAndDelete(all, "WCKey", client.WCKeys, func(s *site) (types.ObjectKey, api.V0044Wckey) {
		name := Name("wckey")
		Must(client.Users(s.Client).Create(s.t.Context(), api.V0044User{Name: &name}))(s.t)
		return types.WCKeyKey("lab", name, name), api.V0044Wckey{Cluster: new("lab"), User: &name, Name: &name}
	})
	addCreateAndDelete(all, "Cluster", client.Clusters, func(*site) (types.ObjectKey, api.V0044ClusterRec) {
		name := Name("cluster")
		return types.ObjectKey(name), api.V0044ClusterRec{Name: &name}
	})
	addOtherWrites(all)
	return all
}

func addOtherWrites(all map[string]func(*site) write) {
	all["Reconfigure"] = func(*site) write { return write{run: client.Reconfigure} }
	all["Qos.Update to preempt none"] = func(s *site) write {
		key, patch := made(s, client.Qos, newQos), api.V0044Qos{Preempt: api.V0044Qos_Preempt{List: []string{}}}
		return write{
			run:      func(ctx context.Context, c client.Client) error { return Err(client.Qos(c).Update(ctx, key, patch)) },
			effects:  shown(s, client.Qos, key, func(q *types.V0044Qos) bool { return len(q.Preempt.List) == 0 }),
			prepares: true, grace: time.Second,
		}
	}
	all["Node.Drain"] = func(s *site) write {
		key := made(s, client.Nodes, newNode)
		return write{
			run:     func(ctx context.Context, c client.Client) error { return Err(client.Nodes(c).Drain(ctx, key, "test")) },
			effects: shown(s, client.Nodes, key, (*types.V0044Node).IsDrained),
		}
	}
	all["Node.UpdateMany"] = func(s *site) write {
		key := made(s, client.Nodes, newNode)
		return write{
			run: func(ctx context.Context, c client.Client) error {
				return Err(client.Nodes(c).UpdateMany(ctx, []string{string(key), "c0007"}, commented))
			},
			effects: shown(s, client.Nodes, key, hasComment),
		}
	}
}

func newQos(*site) (types.ObjectKey, api.V0044Qos) {
	name := Name("qos")
	return types.ObjectKey(name), api.V0044Qos{Name: &name, Preempt: api.V0044Qos_Preempt{List: []string{"normal"}}}
}

var commented = api.V0044UpdateNodeMsg{Comment: new("new")}

func hasComment(n *types.V0044Node) bool { return n.Comment == "new" }

func newNode(s *site) (types.ObjectKey, api.V0044OpenapiCreateNodeReq) {
	name := Name("node") + "x"
	// Without an address, slurmctld stalls while it tries to resolve the name.
	return types.ObjectKey(name), Must(client.NodeConf(name, map[string]string{"State": "EXTERNAL", "NodeAddr": "127.0.0.9"}))(s.t)
}

func newReservation(*site) (types.ObjectKey, api.V0044ReservationDescMsg) {
	name := Name("resv")
	return types.ObjectKey(name), api.V0044ReservationDescMsg{
		Name: &name, Users: []string{"alice"}, NodeList: []string{"c0001"}, Flags: []api.V0044ReservationDescMsgFlags{"OVERLAP"},
		StartTime: api.Time(time.Now().Add(time.Duration(24+hours.Add(1)) * time.Hour)), Duration: api.Minutes(time.Minute),
	}
}

var hours atomic.Int64

// maker is the part of an accessor that all writable kinds have.
type maker[T, C any] interface {
	getter[T]
	Create(context.Context, C, ...client.CreateOption) (*T, error)
	Delete(context.Context, types.ObjectKey, ...client.DeleteOption) error
}

type getter[T any] interface {
	Get(context.Context, types.ObjectKey, ...client.GetOption) (*T, error)
}

func addCreateAndDelete[T, C any, A maker[T, C]](all map[string]func(*site) write, kind string,
	of func(client.Client) A, fresh func(*site) (types.ObjectKey, C),
) {
	exists := func(*T) bool { return true }
	all[kind+".Create"] = func(s *site) write {
		key, req := fresh(s)
		return write{
			run:     func(ctx context.Context, c client.Client) error { return Err(of(c).Create(ctx, req)) },
			effects: shown(s, of, key, exists),
		}
	}
	all[kind+".Delete"] = func(s *site) write {
		key := made(s, of, fresh)
		return write{
			run:     func(ctx context.Context, c client.Client) error { return of(c).Delete(ctx, key) },
			effects: func() int { return 1 - shown(s, of, key, exists)() },
		}
	}
}

func addWrites[T, C, U any, A interface {
	maker[T, C]
	client.Writer[T, C, U]
}](all map[string]func(*site) write, kind string, of func(client.Client) A, fresh func(*site) (types.ObjectKey, C), patch *U, patched func(*T) bool) {
	addCreateAndDelete(all, kind, of, fresh)
	all[kind+".Update"] = func(s *site) write {
		key := made(s, of, fresh)
		return write{
			run:     func(ctx context.Context, c client.Client) error { return Err(of(c).Update(ctx, key, *patch)) },
			effects: shown(s, of, key, patched),
		}
	}
}

func made[T, C any, A maker[T, C]](s *site, of func(client.Client) A, fresh func(*site) (types.ObjectKey, C)) types.ObjectKey {
	key, req := fresh(s)
	Must(of(s.Client).Create(s.t.Context(), req))(s.t)
	return key
}

// shown returns a function that gives 1 if the object exists and passes test, or else 0.
func shown[T any, A getter[T]](s *site, of func(client.Client) A, key types.ObjectKey, test func(*T) bool) func() int {
	return func() int {
		obj, err := of(s.Client).Get(s.t.Context(), key)
		if errors.Is(err, client.ErrNotFound) || !test(Must(obj, err)(s.t)) {
			return 0
		}
		return 1
	}
}
