---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slurm-qos-operator
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - slurm-qos-operator
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - slurm.example.com
  resources:
  - slurmqoses
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - slurm.example.com
  resources:
  - slurmqoses/status
  verbs:
  - patch
  - update
