package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	ctrl "sigs.k8s.io/controller-runtime"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/examples/operator/api/v1alpha1"
	"github.com/slurmclient/slurm-client/types"
)

// Reconciler keeps each SlurmQos's QoS equal to its spec.
type Reconciler struct {
	Kube  kube.Client // uncached, so that no claim is missed
	Slurm client.Client
}

// Reconcile shows any error in the Ready condition, and returns it to be retried.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (_ ctrl.Result, err error) {
	res := &v1alpha1.SlurmQos{}
	if err := r.Kube.Get(ctx, req.NamespacedName, res); err != nil {
		return ctrl.Result{}, kube.IgnoreNotFound(err)
	}
	before := res.Status.DeepCopy()
	if res.DeletionTimestamp.IsZero() {
		if err = r.editFinalizer(ctx, res, controllerutil.AddFinalizer); err == nil {
			err = r.apply(ctx, res)
		}
	} else if err = r.remove(ctx, res); err == nil {
		return ctrl.Result{}, r.editFinalizer(ctx, res, controllerutil.RemoveFinalizer)
	}
	return ctrl.Result{}, errors.Join(err, r.report(ctx, res, before, err))
}

// apply creates the QoS, updates it or repairs its drift: to a plan these are the same.
func (r *Reconciler) apply(ctx context.Context, res *v1alpha1.SlurmQos) error {
	qos, err := res.Qos()
	if err != nil {
		return err
	}
	plan, err := apply.NewPlan(ctx, r.Slurm, []types.Object{qos})
	if err != nil {
		return err
	}
	if err := r.claim(ctx, res, plan); err != nil {
		return err
	}
	if err := plan.Execute(ctx); err != nil {
		return err
	}
	if qos, err = client.Qos(r.Slurm).Get(ctx, qos.GetKey(), client.SkipCache); err == nil {
		res.Status.ID = *qos.Id
	}
	return err
}

// claim records which QoS the resource owns, before anything is written to Slurm.
func (r *Reconciler) claim(ctx context.Context, res *v1alpha1.SlurmQos, plan *apply.Plan) error {
	name, status := res.QosName(), &res.Status
	if status.ID != 0 && status.Name != name {
		return fmt.Errorf("%w: Slurm cannot rename the QoS %q", client.ErrInvalid, status.Name)
	} else if status.ID != 0 {
		return nil
	}
	var all v1alpha1.SlurmQosList
	if err := r.Kube.List(ctx, &all); err != nil {
		return err
	}
	for _, other := range all.Items {
		if other.Name != res.Name && other.Status.Name == name {
			return fmt.Errorf("%w: it belongs to the SlurmQos %q", errNotOwner, other.Name)
		}
	}
	isNew := slices.ContainsFunc(plan.Steps, func(s apply.Step) bool { return s.Action == apply.Create })
	// A create whose reply was lost leaves a claim, and a QoS that matches the spec.
	status.Created = isNew || status.Created && status.Name == name && plan.Empty()
	if status.Name = name; !status.Created && !res.Spec.Adopt {
		status.Name = ""
		return fmt.Errorf("%w: it exists already; set spec.adopt to manage it", errNotOwner)
	}
	return r.Kube.Status().Update(ctx, res)
}

// remove deletes the QoS, if it is the very one that the resource created.
func (r *Reconciler) remove(ctx context.Context, res *v1alpha1.SlurmQos) error {
	if !res.Status.Created || res.Status.Name == "normal" {
		return nil
	}
	qos, err := client.Qos(r.Slurm).Get(ctx, types.ObjectKey(res.Status.Name), client.SkipCache)
	if err == nil && *qos.Id == res.Status.ID {
		err = r.Slurm.Delete(ctx, qos) // a conflict while jobs, partitions or associations need it
	}
	return kube.IgnoreNotFound(err)
}
