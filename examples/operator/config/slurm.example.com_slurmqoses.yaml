---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: slurmqoses.slurm.example.com
spec:
  group: slurm.example.com
  names:
    kind: SlurmQos
    listKind: SlurmQosList
    plural: slurmqoses
    singular: slurmqos
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.name
      name: QoS
      type: string
    - jsonPath: .status.id
      name: ID
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SlurmQos is one QoS in Slurm. It has no namespace, as a QoS has
          none.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: SlurmQosSpec names its fields as sacctmgr does. What is left
              out is reset to Slurm's default.
            properties:
              adopt:
                description: Adopt lets the resource manage a QoS that exists already.
                  Such a QoS stays when the resource is deleted.
                type: boolean
              description:
                type: string
              flags:
                items:
                  description: Flag is a QoS flag, as the REST API spells it.
                  enum:
                  - DENY_LIMIT
                  - ENFORCE_USAGE_THRESHOLD
                  - NO_DECAY
                  - NO_RESERVE
                  - OVERRIDE_PARTITION_QOS
                  - PARTITION_MAXIMUM_NODE
                  - PARTITION_MINIMUM_NODE
                  - PARTITION_TIME_LIMIT
                  - RELATIVE
                  - REQUIRED_RESERVATION
                  - USAGE_FACTOR_SAFE
                  type: string
                type: array
                x-kubernetes-list-type: set
              graceTime:
                description: |-
                  Duration is days, hours, minutes and seconds, as in "2d12h" or "90s". Wall
                  clock limits are rounded up to a minute.
                pattern: ^([0-9]{1,4}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$
                type: string
              grpJobs:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              grpJobsAccrue:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              grpSubmitJobs:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              grpTres:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              grpTresMins:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              grpTresRunMins:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              grpWall:
                description: |-
                  Duration is days, hours, minutes and seconds, as in "2d12h" or "90s". Wall
                  clock limits are rounded up to a minute.
                pattern: ^([0-9]{1,4}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$
                type: string
              limitFactor:
                description: Factor is a decimal number. Slurm keeps six places.
                minimum: 0
                type: number
              maxJobsAccruePerAccount:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              maxJobsAccruePerUser:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              maxJobsPerAccount:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              maxJobsPerUser:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              maxSubmitJobsPerAccount:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              maxSubmitJobsPerUser:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              maxTresMinsPerJob:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              maxTresPerAccount:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              maxTresPerJob:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              maxTresPerNode:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              maxTresPerUser:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              maxTresRunMinsPerAccount:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              maxTresRunMinsPerUser:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              maxWall:
                description: |-
                  Duration is days, hours, minutes and seconds, as in "2d12h" or "90s". Wall
                  clock limits are rounded up to a minute.
                pattern: ^([0-9]{1,4}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$
                type: string
              minPrioThreshold:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              minTresPerJob:
                description: Tres is a list of resources, as in "cpu=64,mem=512G,gres/gpu=4".
                type: string
              name:
                description: Name is the QoS's name, if it is not the resource's.
                maxLength: 255
                minLength: 1
                type: string
              preempt:
                description: Preempt names the QoS whose jobs this one may preempt.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              preemptExemptTime:
                description: |-
                  Duration is days, hours, minutes and seconds, as in "2d12h" or "90s". Wall
                  clock limits are rounded up to a minute.
                pattern: ^([0-9]{1,4}d)?([0-9]{1,6}h)?([0-9]{1,7}m)?([0-9]{1,9}s)?$
                type: string
              preemptMode:
                items:
                  description: PreemptMode is what happens to a preempted job of this
                    QoS.
                  enum:
                  - CANCEL
                  - GANG
                  - REQUEUE
                  - SUSPEND
                  type: string
                type: array
                x-kubernetes-list-type: set
              priority:
                description: Count is a limit or a priority. 0 is a limit too; leave
                  the field out for none.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              usageFactor:
                description: Factor is a decimal number. Slurm keeps six places.
                minimum: 0
                type: number
              usageThreshold:
                description: Factor is a decimal number. Slurm keeps six places.
                minimum: 0
                type: number
            type: object
            x-kubernetes-validations:
            - message: name cannot change, since Slurm cannot rename a QoS
              rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name
                == oldSelf.name)
          status:
            description: SlurmQosStatus is also the record of ownership, since a QoS
              has no place for one.
            properties:
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              created:
                description: Created is true if that QoS did not exist when it was
                  claimed.
                type: boolean
              id:
                description: ID is Slurm's id for it, once the spec has been applied.
                format: int64
                type: integer
              name:
                description: Name is the QoS that the resource has claimed.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
