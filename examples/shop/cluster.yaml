# Three workers in two zones, a GPU node that only tolerating pods may use, and a database that already runs.
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels: {kubernetes.io/hostname: worker-1, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  labels: {kubernetes.io/hostname: worker-2, topology.kubernetes.io/zone: west}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-3
  labels: {kubernetes.io/hostname: worker-3, topology.kubernetes.io/zone: east}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {kubernetes.io/hostname: gpu-1, topology.kubernetes.io/zone: west}
spec:
  taints:
    - {key: nvidia.com/gpu, effect: NoSchedule}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110, nvidia.com/gpu: 1}
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: shop, labels: {app: db}}
spec:
  nodeName: worker-1
  containers:
    - name: postgres
      image: postgres:17
      resources:
        requests: {cpu: 1, memory: 6Gi}
