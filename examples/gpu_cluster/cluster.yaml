# Eight nodes of 8 GPUs: two nodes to a rack, and two racks to a block.
apiVersion: kueue.x-k8s.io/v1beta1
kind: Topology
metadata: {name: network}
spec:
  levels: [{nodeLabel: example.com/block}, {nodeLabel: example.com/rack}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs, namespace: yunikorn}
data:
  queues.yaml: |
    partitions:
      - name: default
        placementrules: [{name: tag, value: namespace}]
        queues:
          - name: root
            queues:
              - name: research
                resources: {guaranteed: {nvidia.com/gpu: 32}}
              - name: product
                resources: {guaranteed: {nvidia.com/gpu: 32}, max: {nvidia.com/gpu: 32}}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {kubernetes.io/hostname: gpu-1, example.com/rack: rack-1, example.com/block: block-1}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-2
  labels: {kubernetes.io/hostname: gpu-2, example.com/rack: rack-1, example.com/block: block-1}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-3
  labels: {kubernetes.io/hostname: gpu-3, example.com/rack: rack-2, example.com/block: block-1}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-4
  labels: {kubernetes.io/hostname: gpu-4, example.com/rack: rack-2, example.com/block: block-1}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-5
  labels: {kubernetes.io/hostname: gpu-5, example.com/rack: rack-3, example.com/block: block-2}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-6
  labels: {kubernetes.io/hostname: gpu-6, example.com/rack: rack-3, example.com/block: block-2}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-7
  labels: {kubernetes.io/hostname: gpu-7, example.com/rack: rack-4, example.com/block: block-2}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-8
  labels: {kubernetes.io/hostname: gpu-8, example.com/rack: rack-4, example.com/block: block-2}
status:
  allocatable: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8, pods: 110}
