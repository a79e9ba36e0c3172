apiVersion: slurm/v1
kind: JobTemplate
metadata:
  name: sweep
spec:
  runningEstimate: 5m
  retries: 1
  parameters:
    - name: GREETING
      default: Hello
  tasks:
    - name: point
      replicas: 3
      minAvailable: 1 # the replicas do not need each other, so this is an array
      resources:
        cpu: 500m
        memory: 100Mi
      script: |
        echo "$GREETING from replica $TEMPLATE_REPLICA"
