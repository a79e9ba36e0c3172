package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/examples/operator/api/v1alpha1"
	"github.com/slurmclient/slurm-client/types"
)

// +kubebuilder:rbac:groups=slurm.example.com,resources=slurmqoses,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=slurm.example.com,resources=slurmqoses/status,verbs=update;patch
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=create
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,resourceNames=slurm-qos-operator,verbs=get;update
// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch

const byQosName = "qosName"

type qosEvent = event.TypedGenericEvent[*types.V0044Qos]

// setUp reconciles a resource when its spec changes, and when its QoS does.
func setUp(ctx context.Context, mgr ctrl.Manager, slurm client.Client, poll time.Duration) error {
	cached := cache.New(slurm, cache.Options{PollInterval: poll, OnError: func(err error) { ctrl.Log.Error(err, "Polling Slurm") }})
	events := make(chan qosEvent)
	if err := errors.Join(mgr.Add(cached), mgr.Add(watchQos(cached, events))); err != nil {
		return err
	}
	if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.SlurmQos{}, byQosName, qosName); err != nil {
		return err
	}
	uncached, err := kube.New(mgr.GetConfig(), kube.Options{Scheme: mgr.GetScheme()})
	if err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.SlurmQos{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WatchesRawSource(toResources(events, mgr.GetClient())).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: 1, // claims are checked and made one at a time
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](poll/10, 3*poll),
		}).
		// Writes go through the cache, so that it notices one being undone before its next poll.
		Complete(&Reconciler{Kube: uncached, Slurm: cached})
}

func qosName(res kube.Object) []string { return []string{res.(*v1alpha1.SlurmQos).QosName()} }

// watchQos sends each QoS that appears, changes or disappears, until ctx ends.
func watchQos(cached *cache.Cache, events chan<- qosEvent) manager.RunnableFunc {
	return func(ctx context.Context) error {
		send := func(qos *types.V0044Qos) {
			select {
			case events <- qosEvent{Object: qos}:
			case <-ctx.Done():
			}
		}
		return cache.Handle(ctx, cached, cache.Handler[*types.V0044Qos]{
			OnAdd:    send,
			OnUpdate: func(_, after *types.V0044Qos) { send(after) },
			OnDelete: send,
		})
	}
}

// toResources turns each event into requests for the resources that name its QoS.
func toResources(events <-chan qosEvent, resources kube.Reader) source.Source {
	return source.Channel(events, handler.TypedEnqueueRequestsFromMapFunc(func(ctx context.Context, qos *types.V0044Qos) (requests []ctrl.Request) {
		var list v1alpha1.SlurmQosList
		if err := resources.List(ctx, &list, kube.MatchingFields{byQosName: strings.ToLower(*qos.Name)}); err != nil {
			ctrl.Log.Error(err, "Finding the resources of a QoS")
		}
		for _, res := range list.Items {
			requests = append(requests, ctrl.Request{NamespacedName: kube.ObjectKeyFromObject(&res)})
		}
		return requests
	}))
}
