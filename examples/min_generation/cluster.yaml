# The default profile chooses the old node, which has the most room.
apiVersion: v1
kind: Node
metadata:
  name: old
  labels: {example.com/generation: "3"}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: new
  labels: {example.com/generation: "5"}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: encoder
  annotations: {example.com/min-generation: "4"}
spec:
  containers:
    - {name: main, image: encoder:1, resources: {requests: {cpu: 1, memory: 4Gi}}}
