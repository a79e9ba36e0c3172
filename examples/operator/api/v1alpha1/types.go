// Package v1alpha1 defines the SlurmQos resource.
//
// +kubebuilder:object:generate=true
// +groupName=slurm.example.com
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the apiVersion of SlurmQos.
var GroupVersion = schema.GroupVersion{Group: "slurm.example.com", Version: "v1alpha1"}

// AddToScheme registers SlurmQos and its list.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &SlurmQos{}, &SlurmQosList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}

// SlurmQos is one QoS in Slurm. It has no namespace, as a QoS has none.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,path=slurmqoses,singular=slurmqos
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=QoS,type=string,JSONPath=`.status.name`
// +kubebuilder:printcolumn:name=ID,type=integer,JSONPath=`.status.id`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type SlurmQos struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +optional
	// +kubebuilder:default={}
	Spec SlurmQosSpec `json:"spec"`
	// +optional
	Status SlurmQosStatus `json:"status,omitzero"`
}

// SlurmQosList is a list of SlurmQos.
//
// +kubebuilder:object:root=true
type SlurmQosList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []SlurmQos `json:"items"`
}

// SlurmQosSpec names its fields as sacctmgr does. What is left out is reset to Slurm's default.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)",message="name cannot change, since Slurm cannot rename a QoS"
type SlurmQosSpec struct {
	// Name is the QoS's name, if it is not the resource's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Name string `json:"name,omitempty"`
	// Adopt lets the resource manage a QoS that exists already. Such a QoS stays when the resource is deleted.
	Adopt bool `json:"adopt,omitempty"`

	Description string `json:"description,omitempty"`
	// +listType=set
	Flags    []Flag `json:"flags,omitempty"`
	Priority *Count `json:"priority,omitempty"`

	// Preempt names the QoS whose jobs this one may preempt.
	// +listType=set
	Preempt []string `json:"preempt,omitempty"`
	// +listType=set
	PreemptMode       []PreemptMode `json:"preemptMode,omitempty"`
	PreemptExemptTime Duration      `json:"preemptExemptTime,omitempty"`
	GraceTime         Duration      `json:"graceTime,omitempty"`

	UsageFactor    *Factor `json:"usageFactor,omitempty"`
	UsageThreshold *Factor `json:"usageThreshold,omitempty"`
	LimitFactor    *Factor `json:"limitFactor,omitempty"`

	GrpWall Duration `json:"grpWall,omitempty"`
	MaxWall Duration `json:"maxWall,omitempty"`

	GrpJobs                 *Count `json:"grpJobs,omitempty"`
	GrpJobsAccrue           *Count `json:"grpJobsAccrue,omitempty"`
	GrpSubmitJobs           *Count `json:"grpSubmitJobs,omitempty"`
	MaxJobsPerAccount       *Count `json:"maxJobsPerAccount,omitempty"`
	MaxJobsPerUser          *Count `json:"maxJobsPerUser,omitempty"`
	MaxJobsAccruePerAccount *Count `json:"maxJobsAccruePerAccount,omitempty"`
	MaxJobsAccruePerUser    *Count `json:"maxJobsAccruePerUser,omitempty"`
	MaxSubmitJobsPerAccount *Count `json:"maxSubmitJobsPerAccount,omitempty"`
	MaxSubmitJobsPerUser    *Count `json:"maxSubmitJobsPerUser,omitempty"`
	MinPrioThreshold        *Count `json:"minPrioThreshold,omitempty"`

	GrpTres                  Tres `json:"grpTres,omitempty"`
	GrpTresMins              Tres `json:"grpTresMins,omitempty"`
	GrpTresRunMins           Tres `json:"grpTresRunMins,omitempty"`
	MaxTresPerAccount        Tres `json:"maxTresPerAccount,omitempty"`
	MaxTresPerJob            Tres `json:"maxTresPerJob,omitempty"`
	MaxTresPerNode           Tres `json:"maxTresPerNode,omitempty"`
	MaxTresPerUser           Tres `json:"maxTresPerUser,omitempty"`
	MaxTresMinsPerJob        Tres `json:"maxTresMinsPerJob,omitempty"`
	MaxTresRunMinsPerAccount Tres `json:"maxTresRunMinsPerAccount,omitempty"`
	MaxTresRunMinsPerUser    Tres `json:"maxTresRunMinsPerUser,omitempty"`
	MinTresPerJob            Tres `json:"minTresPerJob,omitempty"`
}

// SlurmQosStatus is also the record of ownership, since a QoS has no place for one.
type SlurmQosStatus struct {
	// Name is the QoS that the resource has claimed.
	Name string `json:"name,omitempty"`
	// Created is true if that QoS did not exist when it was claimed.
	Created bool `json:"created,omitempty"`
	// ID is Slurm's id for it, once the spec has been applied.
	ID int64 `json:"id,omitempty"`
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Count is a limit or a priority. 0 is a limit too; leave the field out for none.
//
// +kubebuilder:validation:Minimum=0
// +kubebuilder:validation:Maximum=2147483647
type Count int32

// Factor is a decimal number. Slurm keeps six places.
//
// +kubebuilder:validation:Minimum=0
type Factor float64

// Duration is days, hours, minutes and seconds, as in "2d12h" or "90s". Wall
// clock limits are rounded up to a minute.
//
// +kubebuilder:validation:Pattern=`^([0-9]{1,4}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$`
type Duration string

// Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
type Tres string

// Flag is a QoS flag, as the REST API spells it.
//
// +kubebuilder:validation:Enum=DENY_LIMIT;ENFORCE_USAGE_THRESHOLD;NO_DECAY;NO_RESERVE;OVERRIDE_PARTITION_QOS;PARTITION_MAXIMUM_NODE;PARTITION_MINIMUM_NODE;PARTITION_TIME_LIMIT;RELATIVE;REQUIRED_RESERVATION;USAGE_FACTOR_SAFE
type Flag string

// PreemptMode is what happens to a preempted job of this QoS.
//
// +kubebuilder:validation:Enum=CANCEL;GANG;REQUEUE;SUSPEND
type PreemptMode string
