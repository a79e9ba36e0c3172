package main

import (
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	kubefake "sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/slurmclient/slurm-client/client/cache"
	"github.com/slurmclient/slurm-client/examples/operator/api/v1alpha1"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestDriftIsQueuedWithinAPollEvenIfSlurmWasDownAtFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const poll = 10 * time.Second
		s := newFakeSite(t)
		resources := kubefake.NewClientBuilder().WithScheme(newScheme(t)).WithIndex(&v1alpha1.SlurmQos{}, byQosName, qosName).
			WithObjects(resource("mine", spec{Name: "GPU"})).Build()
		queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[ctrl.Request]())
		defer queue.ShutDown()
		queuedAfter := func(d time.Duration) (names []string) {
			time.Sleep(d)
			synctest.Wait()
			for queue.Len() > 0 {
				req, _ := queue.Get()
				queue.Done(req)
				names = append(names, req.Name)
			}
			return names
		}

		s.byHand("gpu", 1)
		s.cluster.Stop(fake.Slurmdbd)
		cached := cache.New(s.slurm, cache.Options{PollInterval: poll})
		go func() { _ = cached.Start(t.Context()) }()
		events := make(chan qosEvent)
		go func() { OK(t, watchQos(cached, events).Start(t.Context())) }()
		OK(t, toResources(events, resources).Start(t.Context(), queue))
		Equal(t, queuedAfter(time.Minute), nil)
		s.cluster.Start(fake.Slurmdbd)
		Equal(t, queuedAfter(2*time.Minute), []string{"mine"})

		s.byHand("unrelated", 1)
		Equal(t, queuedAfter(time.Hour), nil)
		s.byHand("gpu", 2)
		Equal(t, queuedAfter(poll), []string{"mine"})
	})
}
