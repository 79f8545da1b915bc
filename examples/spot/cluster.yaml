# The default profile chooses the spot node, which has the most room.
apiVersion: v1
kind: Node
metadata:
  name: spot
  labels: {example.com/capacity-type: spot}
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: steady
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: ledger
spec:
  containers:
    - {name: main, image: ledger:1, resources: {requests: {cpu: 1, memory: 4Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: render
  annotations: {example.com/interruptible: "true"}
spec:
  containers:
    - {name: main, image: render:1, resources: {requests: {cpu: 1, memory: 4Gi}}}
