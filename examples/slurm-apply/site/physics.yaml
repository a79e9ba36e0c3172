apiVersion: slurm/v0044
kind: Account
name: demo-physics
description: Department of Physics
coordinators:
  - name: demo-ann
---
apiVersion: slurm/v0044
kind: UserList
items:
  - name: demo-ann
  - name: demo-bob
---
# lab stands for the ClusterName in your slurm.conf.
apiVersion: slurm/v0044
kind: AssociationList
items:
  - cluster: lab
    account: demo-physics
    shares_raw: 40
    qos: [demo-gpu, demo-scavenger]
    default: {qos: demo-gpu}
  - {cluster: lab, account: demo-physics, user: demo-ann}
  - cluster: lab
    account: demo-physics
    user: demo-bob
    max: {jobs: {active: 10}}
