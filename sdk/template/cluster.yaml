# The default profile puts the pod on node-1, which has the most room.
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {example.com/temperature: "90"}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {example.com/temperature: "70"}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels: {example.com/temperature: "40"}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: nginx:1.27
      resources:
        requests: {cpu: 1, memory: 4Gi}
