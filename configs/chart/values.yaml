# Where you pushed the image of `./dev image`. The tag is the chart's appVersion by default.
image:
  repository: hoist
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# The spec.schedulerName of the pods to place. With default-scheduler, hoist shares kube-scheduler's Lease.
schedulerName: hoist

# A change to the profile or to the queue tree takes effect without a restart.
profile:
  # default, kubernetes-1.37, batch, pack, batch-pack, binpack, spread or greedy. Empty means batch if there is a queue
  # tree, and else default.
  extends: ""
  # Entries as in a profile's file, such as {name: MinGeneration, library: min_generation}.
  plugins: []

# A queue tree, as in configs/queues.yaml. Without one, the batch profile watches the ConfigMap yunikorn-configs.
queues: {}

# Plugin libraries that are not in hoist's image. An init container copies each from its own image, which needs `cp`.
#   - {image: registry.example.com/min-generation:1, path: /libmin_generation.so}
pluginImages: []

# The further kinds that your plugins declare. hoist may list and watch them, and patch them if `patch` is true.
#   - {apiGroup: example.com, resource: pools, patch: true}
extraKinds: []

# Writes to the API server a second.
qps: 200
extraArgs: []

resources:
  requests: {cpu: 100m, memory: 256Mi}
priorityClassName: system-cluster-critical
nodeSelector: {}
tolerations: []

# Keeps one replica through a drain. It is left out if there is only one replica.
disruptionBudget: true

# A PodMonitor and a PrometheusRule, for the Prometheus operator. `labels` are those that your Prometheus selects.
monitoring:
  enabled: false
  labels: {}
