# A day's jobs, for `hoist replay`. Every pod takes a whole node. docs/gangs.md tells the story.

# Must be in one block, and each pair of ranks in one rack.
apiVersion: batch/v1
kind: Job
metadata: {name: pretrain, namespace: research}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-required-topology: example.com/block
        kueue.x-k8s.io/podset-slice-required-topology: example.com/rack
        kueue.x-k8s.io/podset-slice-size: "2"
        kueue.x-k8s.io/pod-group-total-count: "4"
        hoist.dev/arrival-seconds: "0"
        hoist.dev/run-seconds: "7200"
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/ml/trainer:2
          resources: {limits: {nvidia.com/gpu: 8}}
---
# Borrows the GPUs of product, and can go on with two of its four pods.
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: sweep, namespace: research}
spec: {minMember: 2}
---
apiVersion: batch/v1
kind: Job
metadata: {name: sweep, namespace: research}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    metadata:
      annotations:
        scheduling.k8s.io/group-name: sweep
        hoist.dev/arrival-seconds: "60"
        hoist.dev/run-seconds: "3600"
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/ml/trainer:2
          resources: {limits: {nvidia.com/gpu: 8}}
---
# Needs one rack, within the guarantee of product.
apiVersion: scheduling.k8s.io/v1beta1
kind: PodGroup
metadata: {name: finetune, namespace: product}
spec:
  schedulingPolicy: {gang: {minCount: 2}}
  schedulingConstraints: {topology: [{key: example.com/rack}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: finetune, namespace: product}
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    metadata:
      annotations:
        hoist.dev/arrival-seconds: "600"
        hoist.dev/run-seconds: "3000"
    spec:
      schedulingGroup: {podGroupName: finetune}
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/ml/trainer:2
          resources: {limits: {nvidia.com/gpu: 8}}
---
# Needs all of the quota of product, and cannot wait.
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata: {name: hotfix, namespace: product}
spec: {minMember: 4}
---
apiVersion: batch/v1
kind: Job
metadata: {name: hotfix, namespace: product}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    metadata:
      labels: {scheduling.x-k8s.io/pod-group: hotfix}
      annotations:
        hoist.dev/arrival-seconds: "1200"
        hoist.dev/run-seconds: "600"
    spec:
      priorityClassName: urgent
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/ml/trainer:2
          resources: {limits: {nvidia.com/gpu: 8}}
