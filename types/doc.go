// Package types holds Slurm's objects as Kubernetes-style objects and lists.
//
// Each object embeds its generated type from package api, so its JSON is
// Slurm's JSON plus apiVersion and kind. Objects are apimachinery
// runtime.Objects but not metav1.Objects: Slurm has no such metadata, and an
// object is named by its [ObjectKey].
//
// +k8s:deepcopy-gen=package
package types
