# What can be bought in each zone, with the price of an hour.
apiVersion: v1
kind: Node
metadata:
  name: general-a
  labels: {node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-a}
  annotations: {hoist.dev/price: "0.77"}
status:
  allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: general-b
  labels: {node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-b}
  annotations: {hoist.dev/price: "0.77"}
status:
  allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: general-c
  labels: {node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-c}
  annotations: {hoist.dev/price: "0.77"}
status:
  allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: compute-a
  labels: {node.kubernetes.io/instance-type: compute, topology.kubernetes.io/zone: zone-a}
  annotations: {hoist.dev/price: "0.68"}
status:
  allocatable: {cpu: 15890m, memory: 29Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: compute-b
  labels: {node.kubernetes.io/instance-type: compute, topology.kubernetes.io/zone: zone-b}
  annotations: {hoist.dev/price: "0.68"}
status:
  allocatable: {cpu: 15890m, memory: 29Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: compute-c
  labels: {node.kubernetes.io/instance-type: compute, topology.kubernetes.io/zone: zone-c}
  annotations: {hoist.dev/price: "0.68"}
status:
  allocatable: {cpu: 15890m, memory: 29Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: memory-a
  labels: {node.kubernetes.io/instance-type: memory, topology.kubernetes.io/zone: zone-a}
  annotations: {hoist.dev/price: "1.01"}
status:
  allocatable: {cpu: 15890m, memory: 122Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: memory-b
  labels: {node.kubernetes.io/instance-type: memory, topology.kubernetes.io/zone: zone-b}
  annotations: {hoist.dev/price: "1.01"}
status:
  allocatable: {cpu: 15890m, memory: 122Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: memory-c
  labels: {node.kubernetes.io/instance-type: memory, topology.kubernetes.io/zone: zone-c}
  annotations: {hoist.dev/price: "1.01"}
status:
  allocatable: {cpu: 15890m, memory: 122Gi, pods: "110"}
