package client

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/bindings"
	"github.com/slurmclient/slurm-client/internal/object"
	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// kindOf is the library's one type switch. It returns nil for a foreign type.
func kindOf(obj runtime.Object) kind {
	switch obj.(type) {
	case *types.V0044Qos, *types.V0044QosList:
		return qosKind
	case *types.V0044Tres, *types.V0044TresList:
		return tresKind
	case *types.V0044Job, *types.V0044JobList:
		return jobKind
	case *types.V0044JobState, *types.V0044JobStateList:
		return jobStateKind
	case *types.V0044JobRecord, *types.V0044JobRecordList:
		return jobRecordKind
	case *types.V0044NodeResourceLayout, *types.V0044NodeResourceLayoutList:
		return nodeResourceLayoutKind
	case *types.V0044Reservation, *types.V0044ReservationList:
		return reservationKind
	case *types.V0044Node, *types.V0044NodeList:
		return nodeKind
	case *types.V0044Partition, *types.V0044PartitionList:
		return partitionKind
	case *types.V0044ControllerPing, *types.V0044ControllerPingList:
		return controllerPingKind
	case *types.V0044License, *types.V0044LicenseList:
		return licenseKind
	case *types.V0044Share, *types.V0044ShareList:
		return shareKind
	case *types.V0044Statistics, *types.V0044StatisticsList:
		return statisticsKind
	case *types.V0044Account, *types.V0044AccountList:
		return accountKind
	case *types.V0044User, *types.V0044UserList:
		return userKind
	case *types.V0044Association, *types.V0044AssociationList:
		return associationKind
	case *types.V0044Cluster, *types.V0044ClusterList:
		return clusterKind
	case *types.V0044WCKey, *types.V0044WCKeyList:
		return wckeyKind
	}
	return nil
}

// kind is a resource with its type parameters hidden.
type kind interface {
	Get(context.Context, *restClient, types.ObjectKey, types.Object, GetOptions) error
	List(context.Context, *restClient, types.ObjectList, ListOptions) error
	Create(context.Context, *restClient, types.Object, any, CreateOptions) error
	Update(context.Context, *restClient, types.Object, any, UpdateOptions) error
	Delete(context.Context, *restClient, types.Object, DeleteOptions) error
	CreateKey(types.Object, any) types.ObjectKey
}

// dispatch runs a verb on obj's kind, and names the call in its error and its warnings.
func (c *restClient) dispatch(ctx context.Context, verb string, obj runtime.Object, key types.ObjectKey,
	run func(context.Context, kind) error,
) error {
	k := kindOf(obj)
	if k == nil || object.IsNil(obj) {
		return slurmerr.Label(slurmerr.New(ErrInvalid, "want a non-nil pointer to a type of package types, got %T", obj), verb, "", key)
	}
	name := strings.TrimSuffix(object.Kind(obj), "List")
	if c.onWarning != nil {
		caller := ctx
		ctx = reply.WithWarnings(ctx, func(w api.V0044OpenapiWarning) {
			c.onWarning(caller, Warning{Verb: verb, Kind: name, Key: key, Description: w.Description, Source: w.Source})
		})
	}
	return slurmerr.Label(run(ctx, k), verb, name, key)
}

// act runs a call that is none of the five verbs, such as a reconfigure, with
// the same errors and warnings. obj gives the kind that they name.
func act(ctx context.Context, c Client, verb string, obj runtime.Object, key types.ObjectKey,
	run func(context.Context, *restClient) error,
) error {
	b, ok := c.API().(*bindings.API)
	if !ok {
		return slurmerr.Label(slurmerr.New(ErrUnsupported, "the client's API method does not lead to a client made by New"), verb, "", key)
	}
	rest := &restClient{api: b.Raw, onWarning: b.OnWarning}
	return rest.dispatch(ctx, verb, obj, key, func(ctx context.Context, _ kind) error { return run(ctx, rest) })
}

func keyOf(obj types.Object) types.ObjectKey {
	if object.IsNil(obj) {
		return ""
	}
	return obj.GetKey()
}

func createKeyOf(obj types.Object, req any) types.ObjectKey {
	if k := kindOf(obj); k != nil && !object.IsNil(obj) {
		return k.CreateKey(obj, req)
	}
	return ""
}
