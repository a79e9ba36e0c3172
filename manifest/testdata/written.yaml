apiVersion: slurm/v0044
kind: Qos
name: gpu
description: "no"
flags: [DENY_LIMIT, NO_DECAY]
limits:
  grace_time: 0
  max:
    jobs:
      count: 2000
      per:
        account: unlimited
        user: 0
    tres:
      per:
        account: cpu=64,mem=512G,gres/gpu:h100=4
        user: cpu=64,mem=512G,gres/gpu:h100=4
        job: gres/gpu=2
      total: []
    wall_clock:
      per:
        job: 2880
preempt:
  exempt_time: 300
  list: [normal, "007", "1e3", "null"]
  mode: [REQUEUE]
priority: 100
usage_factor: 1.5
usage_threshold: unlimited
---
apiVersion: slurm/v0044
kind: Account
name: "0x10"
coordinators:
  - name: alice
    direct: true
description: "Två rader:\n\"physics\" # and more\n"
organization: "2024-01-02"
---
apiVersion: slurm/v0044
kind: User
name: alice
administrator_level: [Operator]
default:
  account: "0x10"
---
apiVersion: slurm/v0044
kind: Association
cluster: lab
account: "0x10"
user: alice
max:
  tres:
    total: cpu=8,mem=1500M
qos: [gpu]
shares_raw: 10
---
apiVersion: slurm/v0044
kind: Association
cluster: lab
account: "0x10"
user: bob
partition: debug
is_default: false
max:
  tres:
    total: cpu=8,mem=1500M
qos: []
shares_raw: 10
---
apiVersion: slurm/v0044
kind: Qos
name: debug
---
apiVersion: slurm/v0044
kind: Qos
name: "on"
