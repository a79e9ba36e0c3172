package client

import (
	"context"
	"net/http"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// WCKeyInterface reads, adds and removes workload characterization keys, whose
// keys come from [types.WCKeyKey]. Even reading needs Slurm's Operator level.
// There is no Update: a wckey is only its name, and its user holds the default.
type WCKeyInterface interface {
	Reader[types.V0044WCKey, types.V0044WCKeyList]
	// Create adds a wckey to a cluster and a user that exist. The user's first becomes the default.
	Create(ctx context.Context, req api.V0044Wckey, opts ...CreateOption) (*types.V0044WCKey, error)
	// Delete removes a wckey. Slurm can only remove a name from every user and
	// cluster at once, so without [Cascade] it is [ErrConflict] if the name is shared.
	Delete(ctx context.Context, key types.ObjectKey, opts ...DeleteOption) error
}

// WCKeys returns the accessor for workload characterization keys.
func WCKeys(c Client) WCKeyInterface {
	return typed[types.V0044WCKey, types.V0044WCKeyList, api.V0044Wckey, none]{c}
}

var wckeyKind = &resource[types.V0044WCKey, *types.V0044WCKey, api.V0044Wckey, none]{
	get: getWCKey,
	list: func(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044WCKey, types.ListMeta, error) {
		items, err := queryWCKeys(ctx, c, deref(o.selected("cluster")), deref(o.selected("user")), deref(o.selected("name")))
		return items, types.ListMeta{}, err
	},
	create:    createWCKey,
	delete:    deleteWCKey,
	createKey: func(w *api.V0044Wckey) types.ObjectKey { return (&types.V0044WCKey{V0044Wckey: *w}).GetKey() },
	embedded:  func(w *types.V0044WCKey) *api.V0044Wckey { return &w.V0044Wckey },
}

func getWCKey(ctx context.Context, c *restClient, key types.ObjectKey, _ GetOptions) (*types.V0044WCKey, error) {
	w, err := parseKey[types.V0044WCKey](key)
	if err != nil {
		return nil, err
	}
	if *w.Cluster == "" || *w.User == "" || *w.Name == "" {
		return nil, slurmerr.New(ErrInvalid, "a wckey needs a cluster, a user and a name")
	}
	candidates, err := queryWCKeys(ctx, c, "", *w.User, "")
	return pickByParts(w.GetKey(), candidates, err)
}

// queryWCKeys returns the wckeys that match, and more where a name is empty or no safe filter.
func queryWCKeys(ctx context.Context, c *restClient, cluster, user, name string) ([]types.V0044WCKey, error) {
	params := &api.SlurmdbV0044GetWckeysParams{Cluster: accountingFilter(cluster), User: accountingFilter(user), Name: accountingFilter(name)}
	type wckeysReply struct {
		reply.Envelope
		WCKeys []types.V0044WCKey `json:"wckeys"`
	}
	r, err := reply.List(ctx, func(r *wckeysReply) *[]types.V0044WCKey { return &r.WCKeys }, nil,
		func(ctx context.Context) (*http.Response, error) { return c.api.SlurmdbV0044GetWckeys(ctx, params) })
	return r.WCKeys, present(r.WCKeys, err)
}

func createWCKey(ctx context.Context, c *restClient, key types.ObjectKey, _ *api.V0044Wckey, _ CreateOptions) (w written[types.V0044WCKey], err error) {
	named, err := parseKey[types.V0044WCKey](key)
	if err != nil {
		return w, err
	}
	if err := accounting.CheckMemberName(*named.Name); err != nil {
		return w, err
	}
	// Slurm answers 200 for an unknown cluster, and stores a wckey for an unknown user.
	clusterKey, userKey := types.ObjectKey(*named.Cluster), types.ObjectKey(*named.User)
	cluster, err := getCluster(quietly(ctx), c, clusterKey, GetOptions{})
	if err != nil {
		return w, mustExist(err, "cluster", "cluster", clusterKey)
	}
	user, err := getUser(quietly(ctx), c, userKey, nil)
	if err != nil {
		return w, mustExist(err, "user", "user", userKey)
	}
	body := api.V0044OpenapiWckeyResp{Wckeys: api.V0044WckeyList{{Cluster: cluster.Name, User: user.Name, Name: named.Name}}}
	return w, reply.Check(c.api.SlurmdbV0044PostWckeys(ctx, nil, body))
}

func deleteWCKey(ctx context.Context, c *restClient, stored *types.V0044WCKey, o DeleteOptions) error {
	name := deref(stored.Name)
	if err := accounting.CheckDeletable(name); err != nil {
		return err
	}
	if !o.Cascade {
		others, err := queryWCKeys(quietly(ctx), c, "", "", name)
		if err != nil {
			return err
		}
		for i := range others {
			if key := others[i].GetKey(); key != stored.GetKey() && strings.EqualFold(deref(others[i].Name), name) {
				return slurmerr.New(ErrConflict, "Slurm would also delete %s, and every other wckey of this name; pass Cascade", key)
			}
		}
	}
	return removeWCKey(ctx, c, name)
}

// removeWCKey gives ErrNotModified if there was none, as the other deletes do.
func removeWCKey(ctx context.Context, c *restClient, name string) error {
	r, err := reply.Decode[struct {
		reply.Envelope
		Removed []string `json:"deleted_wckeys"`
	}](c.api.SlurmdbV0044DeleteWckey(ctx, name))
	if err == nil && r.Removed != nil && len(r.Removed) == 0 {
		return ErrNotModified
	}
	return removedAny(r.Removed, err)
}
