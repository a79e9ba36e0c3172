apiVersion: slurm.example.com/v1alpha1
kind: SlurmQos
metadata:
  name: gpu
spec:
  description: GPU jobs
  priority: 100
  flags: [DENY_LIMIT]
  preempt: [normal]
  maxWall: 2d
  maxJobsPerUser: 20
  maxTresPerUser: cpu=64,mem=512G,gres/gpu=4
  usageFactor: 1.5
