# Manifests are a stored format: every release must read this file as v0044.json says.
# Add to it; never change what is here.
---
apiVersion: slurm/v0044
kind: Qos
name: gpu
description: no # text, not a boolean
flags: [DENY_LIMIT, NO_DECAY]
priority: 100
usage_factor: 1.5
usage_threshold: Unlimited
preempt:
  list: [normal, 007, 1e3, "null"]
  mode:
    - REQUEUE
  exempt_time: {set: true, infinite: false, number: 300}
limits:
  grace_time: 0
  factor:
  max:
    jobs:
      count: "2000"
      per: {user: 0, account: unlimited}
    tres:
      total: ""
      per:
        user: &share cpu=64, mem=512G, gres/gpu:h100=4
        account: *share
        job:
          - {type: gres, name: gpu, count: 2}
    wall_clock:
      per:
        job: 2880
---
# An empty document.
---
apiVersion: slurm/v0044
kind: Account
name: 0x10
description: |
  Två rader:
  "physics" # and more
organization: 2024-01-02
coordinators:
  - name: alice
    direct: yes
---
{"apiVersion": "slurm/v0044", "kind": "User", "name": "alice", "administrator_level": ["Operator"], "default": {"account": "0x10"}}
---
apiVersion: slurm/v0044
kind: AssociationList
items:
  - &member
    cluster: lab
    account: 0x10
    user: alice
    shares_raw: 10
    qos: [gpu]
    max: {tres: {total: "cpu=8,mem=1500M"}}
  - <<: *member
    user: bob
    partition: debug
    qos: []
    is_default: false
---
apiVersion: v1
kind: List
items:
  - {apiVersion: slurm/v0044, kind: Qos, name: debug, priority: null}
---
- {apiVersion: slurm/v0044, kind: Qos, name: on, description: ~}
...
