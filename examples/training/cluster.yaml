# Twelve GPUs.
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {kubernetes.io/hostname: gpu-1}
status:
  allocatable: {cpu: 32, memory: 256Gi, nvidia.com/gpu: 4, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-2
  labels: {kubernetes.io/hostname: gpu-2}
status:
  allocatable: {cpu: 32, memory: 256Gi, nvidia.com/gpu: 4, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-3
  labels: {kubernetes.io/hostname: gpu-3}
status:
  allocatable: {cpu: 32, memory: 256Gi, nvidia.com/gpu: 4, pods: 110}
