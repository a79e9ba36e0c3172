// Package jobtemplate describes a reusable job in the style of Kubernetes, and
// turns it into a submission.
//
// [Parse] reads a template from YAML, [JobTemplate.Instantiate] gives it
// parameters and returns the request to create, and [JobTemplate.Jobs] lists what
// was made from it.
//
// +k8s:deepcopy-gen=package
package jobtemplate
