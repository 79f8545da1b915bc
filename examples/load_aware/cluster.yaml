# No pod requests anything of the node roomy, so the default profile prefers it. But its cpus are busy.
apiVersion: v1
kind: Node
metadata:
  name: roomy
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: idle
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: warm
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
---
apiVersion: metrics.k8s.io/v1beta1
kind: NodeMetrics
metadata:
  name: roomy
usage: {cpu: "15200000000n"}
---
apiVersion: metrics.k8s.io/v1beta1
kind: NodeMetrics
metadata:
  name: idle
usage: {cpu: "310m"}
---
apiVersion: metrics.k8s.io/v1beta1
kind: NodeMetrics
metadata:
  name: warm
usage: {cpu: "2"}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - {name: main, image: web:1, resources: {requests: {cpu: 1, memory: 4Gi}}}
