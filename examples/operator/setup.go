package main

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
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

// setUp reconciles a resource when its spec changes, and when its QoS does.
func setUp(ctx context.Context, mgr ctrl.Manager, slurm client.Client, poll time.Duration) error {
	cached := cache.New(slurm, cache.Options{PollInterval: poll, OnError: func(err error) { ctrl.Log.Error(err, "Polling Slurm") }})
	if err := mgr.Add(cached); err != nil {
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
		WatchesRawSource(qosEvents(cached, mgr.GetClient(), poll)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: 1, // claims are checked and made one at a time
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](poll/10, 3*poll),
		}).
		// Writes go through the cache, so that it notices one being undone before its next poll.
		Complete(&Reconciler{Kube: uncached, Slurm: cached})
}

func qosName(res kube.Object) []string { return []string{res.(*v1alpha1.SlurmQos).QosName()} }

// qosEvents queues the resources that name a QoS whenever Slurm's QoS changes.
func qosEvents(cached *cache.Cache, resources kube.Reader, retry time.Duration) source.Func {
	return func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		enqueue := func(qos *types.V0044Qos) {
			var list v1alpha1.SlurmQosList
			if err := resources.List(ctx, &list, kube.MatchingFields{byQosName: strings.ToLower(*qos.Name)}); err != nil {
				ctrl.Log.Error(err, "Finding the resources of a QoS")
			}
			for _, res := range list.Items {
				queue.Add(ctrl.Request{NamespacedName: kube.ObjectKeyFromObject(&res)})
			}
		}
		handler := cache.Handler[*types.V0044Qos]{
			OnAdd:    enqueue,
			OnUpdate: func(_, after *types.V0044Qos) { enqueue(after) },
			OnDelete: enqueue,
		}
		// Handle fails if Slurm is down when it starts. Later outages only pause it.
		go wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := cache.Handle(ctx, cached, handler); err != nil {
				ctrl.Log.Error(err, "Watching Slurm")
			}
		}, retry)
		return nil
	}
}
