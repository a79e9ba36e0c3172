package main

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kube "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/examples/operator/api/v1alpha1"
)

const finalizer = "slurm.example.com/qos"

var errNotOwner = errors.New("the QoS is not this resource's")

// report sets the Ready condition and stores what has changed in the status. It
// takes no lock: an edit of the spec must not cost the resource its record of ownership.
func (r *Reconciler) report(ctx context.Context, res *v1alpha1.SlurmQos, before *v1alpha1.SlurmQosStatus, err error) error {
	ready := metav1.Condition{
		Type: "Ready", Status: metav1.ConditionTrue, ObservedGeneration: res.Generation,
		Reason: "Applied", Message: "Slurm matches the spec",
	}
	if err != nil {
		// The API server refuses a longer message, and the whole status with it.
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, reason(err), fmt.Sprintf("%.8000v", err)
	}
	meta.SetStatusCondition(&res.Status.Conditions, ready)
	base := res.DeepCopy()
	base.Status = *before
	return r.Kube.Status().Patch(ctx, res, kube.MergeFrom(base))
}

func reason(err error) string {
	switch {
	case errors.Is(err, errNotOwner):
		return "NotOwner"
	case errors.Is(err, client.ErrInvalid):
		return "Invalid"
	case errors.Is(err, client.ErrConflict):
		return "InUse"
	case errors.Is(err, client.ErrUnavailable):
		return "Unavailable"
	case errors.Is(err, client.ErrUnauthorized), errors.Is(err, client.ErrForbidden):
		return "Unauthorized"
	}
	return "Failed"
}

// editFinalizer patches, so that the spec stays as its author wrote it.
func (r *Reconciler) editFinalizer(ctx context.Context, res *v1alpha1.SlurmQos, edit func(kube.Object, string) bool) error {
	before := kube.MergeFromWithOptions(res.DeepCopy(), kube.MergeFromWithOptimisticLock{})
	if !edit(res, finalizer) {
		return nil
	}
	return r.Kube.Patch(ctx, res, before)
}
