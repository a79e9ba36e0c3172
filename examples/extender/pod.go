package main

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresources "k8s.io/component-helpers/resource"

	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/resources"
)

// The annotations with which a pod says what Kubernetes has no field for.
const (
	partitionAnnotation  = "slurm.example.com/partition"
	constraintAnnotation = "slurm.example.com/constraint"
	gpuModelAnnotation   = "slurm.example.com/gpu-model"
)

// requestOf returns the job that takes as much room as the pod.
func (e *extender) requestOf(pod *corev1.Pod) capacity.Request {
	asked, r := podresources.PodRequests(pod, podresources.PodResourcesOptions{}), e.base
	r.Resources = resources.Requirements{
		CPU: asked[corev1.ResourceCPU], Memory: asked[corev1.ResourceMemory],
		GPU: asked[corev1.ResourceName(e.gpuResource)], GPUModel: pod.Annotations[gpuModelAnnotation],
	}
	if r.Resources.Memory.IsZero() { // Slurm's default does not apply to a pod
		r.Resources.Memory = resource.MustParse("1Mi")
	}
	if r.Features = pod.Annotations[constraintAnnotation]; r.Partition == "" {
		r.Partition = pod.Annotations[partitionAnnotation]
	}
	if seconds := pod.Spec.ActiveDeadlineSeconds; seconds != nil {
		r.TimeLimit = time.Duration(min(*seconds, math.MaxInt32)) * time.Second
	}
	return r
}
