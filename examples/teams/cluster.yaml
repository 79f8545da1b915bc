# Two workers. The vision team has borrowed all that research may use. The queues are in configs/queues.yaml.
apiVersion: v1
kind: Node
metadata: {name: worker-1}
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata: {name: worker-2}
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-0
  namespace: vision
  creationTimestamp: "2026-01-05T09:00:00Z"
  labels: {yunikorn.apache.org/queue: root.research.vision, yunikorn.apache.org/app-id: train}
spec:
  nodeName: worker-1
  containers:
    - {name: main, image: example.com/train:1, resources: {requests: {cpu: 8, memory: 16Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-1
  namespace: vision
  creationTimestamp: "2026-01-05T09:01:00Z"
  labels: {yunikorn.apache.org/queue: root.research.vision, yunikorn.apache.org/app-id: train}
spec:
  nodeName: worker-1
  containers:
    - {name: main, image: example.com/train:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-2
  namespace: vision
  creationTimestamp: "2026-01-05T09:02:00Z"
  labels: {yunikorn.apache.org/queue: root.research.vision, yunikorn.apache.org/app-id: train}
spec:
  nodeName: worker-2
  containers:
    - {name: main, image: example.com/train:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-3
  namespace: vision
  creationTimestamp: "2026-01-05T09:03:00Z"
  labels: {yunikorn.apache.org/queue: root.research.vision, yunikorn.apache.org/app-id: train}
spec:
  nodeName: worker-2
  containers:
    - {name: main, image: example.com/train:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
