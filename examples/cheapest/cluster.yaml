# The default profile chooses the dear node, which has the most room.
apiVersion: v1
kind: Node
metadata:
  name: dear
  labels: {example.com/cents-per-hour: "38"}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: cheap
  labels: {example.com/cents-per-hour: "12"}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: unpriced
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: report
spec:
  containers:
    - {name: main, image: report:1, resources: {requests: {cpu: 1, memory: 4Gi}}}
