package client

import (
	"context"
	"net/http"
	"strconv"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// QosInterface reads and writes QoS. Writing needs Slurm's Administrator level.
//
// Create refuses a name that Slurm would misread, such as "55", "007" or "null".
// An existing QoS with such a name can still be read, updated and deleted.
//
// Delete refuses the last QoS, and one that a pending or running job has. Without [Cascade] it is also [ErrConflict] for a
// partition's QoS, and for an association's default or only QoS. Beware of Cascade
// on an association's only QoS: slurmctld then allows it no QoS at all, although reads show
// the parent's, and its user is locked out until the association is given a list.
//
// The REST API cannot show or set the preempt mode "within". An Update that
// changes anything drops it.
type QosInterface interface {
	Reader[types.V0044Qos, types.V0044QosList]
	Writer[types.V0044Qos, api.V0044Qos, api.V0044Qos]
}

// Qos returns the accessor for QoS.
func Qos(c Client) QosInterface {
	return typed[types.V0044Qos, types.V0044QosList, api.V0044Qos, api.V0044Qos]{c}
}

var qosKind = &resource[types.V0044Qos, *types.V0044Qos, api.V0044Qos, api.V0044Qos]{
	get:  getQos,
	list: listQos,
	create: func(ctx context.Context, c *restClient, key types.ObjectKey, req *api.V0044Qos, _ CreateOptions) (written[types.V0044Qos], error) {
		if err := accounting.CheckName(string(key)); err != nil {
			return written[types.V0044Qos]{}, err
		}
		blank := accounting.NewQos()
		blank.Name = new(string(key))
		return writeQos(ctx, c, blank, req)
	},
	update: func(ctx context.Context, c *restClient, stored *types.V0044Qos, req *api.V0044Qos, _ UpdateOptions) (written[types.V0044Qos], error) {
		return writeQos(ctx, c, &stored.V0044Qos, req)
	},
	delete:    deleteQos,
	createKey: qosName,
	updateKey: qosName,
	embedded:  func(q *types.V0044Qos) *api.V0044Qos { return &q.V0044Qos },
}

func qosName(q *api.V0044Qos) types.ObjectKey { return types.ObjectKey(deref(q.Name)) }

func qosID(q *api.V0044Qos) string { return strconv.FormatInt(deref(q.Id), 10) }

type qosReply struct {
	reply.Envelope
	Qos []types.V0044Qos `json:"qos"`
}

func getQos(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044Qos, error) {
	return getByName(key, func(name string) ([]types.V0044Qos, error) {
		r, err := reply.Decode[qosReply](c.api.SlurmdbV0044GetSingleQos(ctx, name, nil))
		return r.Qos, err
	}, func() ([]types.V0044Qos, error) { return allQos(ctx, c) })
}

func listQos(ctx context.Context, c *restClient, _ ListOptions) ([]types.V0044Qos, types.ListMeta, error) {
	all, err := allQos(ctx, c)
	return all, types.ListMeta{}, err
}

// allQos sends no filter, since Slurm ignores them all.
func allQos(ctx context.Context, c *restClient) ([]types.V0044Qos, error) {
	r, err := reply.List(ctx, func(r *qosReply) *[]types.V0044Qos { return &r.Qos }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmdbV0044GetQos(ctx, nil) })
	return r.Qos, present(r.Qos, err)
}

// writeQos applies want to have, which has no id if it does not exist yet.
func writeQos(ctx context.Context, c *restClient, have, want *api.V0044Qos) (w written[types.V0044Qos], err error) {
	if err := first(accounting.QosPatch(have, want)); err != nil {
		return w, err
	}
	if have.Id != nil && len(field.Set(want)) == 0 {
		return written[types.V0044Qos]{skipped: true}, nil
	}
	if err := checkTracked(ctx, c, want); err != nil {
		return w, err
	}
	// Slurm clears the flags and the preempt mode when a write leaves them out.
	body := &api.V0044Qos{Name: have.Name, Flags: have.Flags, Preempt: api.V0044Qos_Preempt{Mode: have.Preempt.Mode}}
	field.Merge(body, want.DeepCopy())
	accounting.DropTres(have, body)

	if body.Preempt.List != nil && len(body.Preempt.List) == 0 {
		err = emptyPreemptList(ctx, c, accounting.ScratchQos(have), body)
	} else if body.Preempt.List, err = preemptIDs(ctx, c, body.Preempt.List); err == nil {
		err = postQos(ctx, c, body)
	}
	if err == nil {
		w.unmet = func(stored *types.V0044Qos) []string { return field.Differing(&stored.V0044Qos, want) }
	}
	return w, err
}

func postQos(ctx context.Context, c *restClient, q *api.V0044Qos) error {
	return reply.Check(c.api.SlurmdbV0044PostQos(ctx, nil, api.V0044OpenapiSlurmdbdQosResp{Qos: api.V0044QosList{*q}}))
}

// removeQos takes an id, or a name that is addressable.
func removeQos(ctx context.Context, c *restClient, idOrName string) error {
	r, err := reply.Decode[struct {
		reply.Envelope
		Removed []string `json:"removed_qos"`
	}](c.api.SlurmdbV0044DeleteSingleQos(ctx, idOrName))
	if err == nil && len(r.Removed) == 0 {
		return reply.Broken(true, "the reply names no removed QoS")
	}
	return err
}
