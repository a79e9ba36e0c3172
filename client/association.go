package client

import (
	"context"
	"net/http"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// AssociationInterface reads and writes associations, whose keys come from
// [types.AssociationKey]. Writing needs Slurm's Operator level, or a coordinator
// of an account above.
//
// Reads give an association's own settings: an unlimited limit, an empty QoS
// list and an empty default QoS are inherited. [Inherited] gives those in force.
// Changes made with sacctmgr's "qos+=" and "qos-=" to an inherited list show only there.
//
// Create needs the account, the user and the association above to exist. An
// Update of ParentAccount moves an account with all below it, and IsDefault
// moves a user's default. No write may leave a default QoS, here or below,
// outside the QoS in force. Three changes are beyond the REST API, and are
// [ErrInvalid]: another comment, clearing IsDefault, and emptying a QoS list.
//
// Delete refuses root's. Without [Cascade] it is [ErrConflict] while others lie
// below, which for a user are those with a partition. Even with it, Delete is
// [ErrConflict] while a job runs under any of them, if a user would keep
// associations but lose the default, and if Slurm would take unrelated ones
// along: it reads "_" in a name as any character.
type AssociationInterface interface {
	Reader[types.V0044Association, types.V0044AssociationList]
	Writer[types.V0044Association, api.V0044Assoc, api.V0044Assoc]
}

// Associations returns the accessor for associations.
func Associations(c Client) AssociationInterface {
	return typed[types.V0044Association, types.V0044AssociationList, api.V0044Assoc, api.V0044Assoc]{c}
}

var associationKind = &resource[types.V0044Association, *types.V0044Association, api.V0044Assoc, api.V0044Assoc]{
	get:       getAssociation,
	list:      listAssociations,
	create:    createAssociation,
	update:    updateAssociation,
	delete:    deleteAssociation,
	createKey: func(a *api.V0044Assoc) types.ObjectKey { return (&types.V0044Association{V0044Assoc: *a}).GetKey() },
	updateKey: associationKey,
	embedded:  func(a *types.V0044Association) *api.V0044Assoc { return &a.V0044Assoc },
}

// associationKey returns "" for a request that names no account. Its other parts are then held against the object's key.
func associationKey(a *api.V0044Assoc) types.ObjectKey {
	if deref(a.Account) == "" {
		return ""
	}
	return types.AssociationKey(deref(a.Cluster), *a.Account, deref(a.User), deref(a.Partition))
}

func getAssociation(ctx context.Context, c *restClient, key types.ObjectKey, o GetOptions) (*types.V0044Association, error) {
	a, err := parseKey[types.V0044Association](key)
	if err != nil {
		return nil, err
	}
	if err := accounting.CheckAssociationKey(&a.V0044Assoc); err != nil {
		return nil, err
	}
	// Not by cluster, whose letter case Slurm's filter minds, nor by partition, which would hide a lookalike.
	candidates, err := assocQuery{account: a.Account, user: a.User, inherited: o.Inherited}.send(ctx, c)
	return pickByParts(a.GetKey(), candidates, err)
}

func listAssociations(ctx context.Context, c *restClient, o ListOptions) ([]types.V0044Association, types.ListMeta, error) {
	items, err := assocQuery{
		cluster: o.selected("cluster"), account: o.selected("account"), user: o.selected("user"),
		partition: o.selected("partition"), parent: o.selected("parent_account"), inherited: o.Inherited, sieve: o.sieve,
	}.send(ctx, c)
	return items, types.ListMeta{}, err
}

type associationsReply struct {
	reply.Envelope
	Associations []types.V0044Association `json:"associations"`
}

// assocQuery is a read of associations. A nil name matches any.
type assocQuery struct {
	cluster, account, user, partition, parent *string
	// below adds what lies below the account.
	inherited, below bool
	sieve            *reply.Sieve
}

// send returns the associations that match, and more where a name is no safe filter.
func (q assocQuery) send(ctx context.Context, c *restClient) ([]types.V0044Association, error) {
	params := &api.SlurmdbV0044GetAssociationsParams{
		Cluster: accountingFilter(deref(q.cluster)), Account: accountingFilter(deref(q.account)), User: accountingFilter(deref(q.user)),
		Partition: accountingFilter(deref(q.partition)), ParentAccount: accountingFilter(deref(q.parent)),
	}
	if q.below {
		params.IncludeSubAcctInformation = switchedOn()
	}
	if !q.inherited {
		// Without the second, a "qos+=x" on an inherited list would read as the list [x].
		params.ExcludeLimitsFromParents, params.IncludeTheRawQOSOrDeltaQos = switchedOn(), switchedOn()
	}
	read := func(ctx context.Context, sieve *reply.Sieve) ([]types.V0044Association, error) {
		r, err := reply.List(ctx, func(r *associationsReply) *[]types.V0044Association { return &r.Associations }, sieve,
			func(ctx context.Context) (*http.Response, error) {
				return c.api.SlurmdbV0044GetAssociations(ctx, params, q.onlyAccounts)
			})
		return r.Associations, present(r.Associations, err)
	}
	rows, err := read(apiversion.Require(ctx, apiversion.V43, "older versions give no ids"), q.sieve)
	if !apiversion.TooOld(err) {
		return rows, err
	}
	if rows, err = read(ctx, nil); err != nil {
		return nil, err
	}
	return rows, mendAssociations(ctx, c, rows)
}

// onlyAccounts asks for the empty user. Once, "user=" means every user; twice, it is a list of names.
func (q assocQuery) onlyAccounts(_ context.Context, req *http.Request) error {
	if q.user != nil && *q.user == "" {
		req.URL.RawQuery = strings.TrimPrefix(req.URL.RawQuery+"&user=&user=", "&")
	}
	return nil
}
