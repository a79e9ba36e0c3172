apiVersion: slurm/v0044
kind: Qos
name: demo-gpu
description: GPU jobs
priority: 100
usage_factor: 1.5
preempt:
  list: [demo-scavenger]
limits:
  max:
    tres:
      per:
        user: cpu=64,mem=512G,gres/gpu=4
    wall_clock:
      per:
        job: 2880 # minutes
---
apiVersion: slurm/v0044
kind: Qos
name: demo-scavenger
preempt:
  mode: [REQUEUE]
