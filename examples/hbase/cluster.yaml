# Six nodes in three racks, for `hoist place`. Only node-1 has an SSD.
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/rack: rack-1, disk: ssd}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/rack: rack-1}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels: {kubernetes.io/hostname: node-3, topology.kubernetes.io/rack: rack-2}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-4
  labels: {kubernetes.io/hostname: node-4, topology.kubernetes.io/rack: rack-2}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-5
  labels: {kubernetes.io/hostname: node-5, topology.kubernetes.io/rack: rack-3}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: node-6
  labels: {kubernetes.io/hostname: node-6, topology.kubernetes.io/rack: rack-3}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
