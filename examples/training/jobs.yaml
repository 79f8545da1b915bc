# Each job is useless unless all of it starts. The default profile starts most of `speech`, which leaves `ranking` no
# GPU. With `--profile batch`, `speech` holds nothing and `ranking` runs.
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: vision, namespace: ml}
spec: {minMember: 3}
---
apiVersion: batch/v1
kind: Job
metadata: {name: vision, namespace: ml}
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: vision}
    spec:
      restartPolicy: Never
      containers:
        - name: trainer
          image: example.com/ml/trainer:2
          resources:
            limits: {cpu: 8, memory: 64Gi, nvidia.com/gpu: 2}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: speech, namespace: ml}
spec: {minMember: 4}
---
apiVersion: batch/v1
kind: Job
metadata: {name: speech, namespace: ml}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: speech}
    spec:
      restartPolicy: Never
      containers:
        - name: trainer
          image: example.com/ml/trainer:2
          resources:
            limits: {cpu: 8, memory: 64Gi, nvidia.com/gpu: 2}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: ranking, namespace: ml}
spec: {minMember: 2}
---
apiVersion: batch/v1
kind: Job
metadata: {name: ranking, namespace: ml}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: ranking}
    spec:
      restartPolicy: Never
      containers:
        - name: trainer
          image: example.com/ml/trainer:2
          resources:
            limits: {cpu: 8, memory: 64Gi, nvidia.com/gpu: 2}
