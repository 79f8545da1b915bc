# Two GPUs, of which a notebook has half of one. Two of the three pending pods fit.
apiVersion: v1
kind: Node
metadata:
  name: worker
  labels: {example.com/gpu-count: "2", example.com/gpu-model: T4}
status:
  allocatable: {cpu: 32, memory: 128Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: notebook
  annotations: {example.com/gpu-milli: "500", example.com/gpu-devices: "1"}
spec:
  nodeName: worker
  containers:
    - {name: main, image: example.com/notebook:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: train
  annotations: {example.com/gpu-milli: "800"}
spec:
  containers:
    - {name: main, image: example.com/train:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: serve
  annotations: {example.com/gpu-milli: "400"}
spec:
  containers:
    - {name: main, image: example.com/serve:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: tune
  annotations: {example.com/gpu-milli: "300"}
spec:
  containers:
    - {name: main, image: example.com/tune:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
