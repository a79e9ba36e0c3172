apiVersion: slurm/v1
kind: JobTemplate
metadata:
  name: train
  labels:
    wait: never
spec:
  queue: gpu
  qos: high
  account: vision
  runningEstimate: 1h30m1s
  retries: 2
  workingDir: /scratch/train
  networkTopology:
    mode: soft
    maxSwitches: 2
    wait: 5m
  parameters:
    - name: DATASET
      description: Where the images are
    - name: SEED
      default: 007
  tasks:
    - name: worker
      replicas: 4
      resources:
        cpu: 7.5
        memory: 32Gi
        gpu: 1
        gpuModel: h100
      script: |
        #!/bin/bash
        echo "café: $DATASET $SEED"
