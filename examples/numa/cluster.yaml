# The node split has the most cpus, but in zones of 4. The node whole has one zone, with room for one of the solvers.
apiVersion: v1
kind: Node
metadata:
  name: split
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: whole
status:
  allocatable: {cpu: 10, memory: 40Gi, pods: 110}
---
apiVersion: topology.node.k8s.io/v1alpha2
kind: NodeResourceTopology
metadata:
  name: split
attributes:
  - {name: topologyManagerPolicy, value: single-numa-node}
zones:
  - {name: node-0, type: Node, resources: [{name: cpu, capacity: "4", allocatable: "4", available: "4"}]}
  - {name: node-1, type: Node, resources: [{name: cpu, capacity: "4", allocatable: "4", available: "4"}]}
  - {name: node-2, type: Node, resources: [{name: cpu, capacity: "4", allocatable: "4", available: "4"}]}
  - {name: node-3, type: Node, resources: [{name: cpu, capacity: "4", allocatable: "4", available: "4"}]}
---
apiVersion: topology.node.k8s.io/v1alpha2
kind: NodeResourceTopology
metadata:
  name: whole
attributes:
  - {name: topologyManagerPolicy, value: single-numa-node}
zones:
  - {name: node-0, type: Node, resources: [{name: cpu, capacity: "10", allocatable: "10", available: "10"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: solver-0
spec:
  containers:
    - {name: main, image: solver:1, resources: {limits: {cpu: 6, memory: 8Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: solver-1
spec:
  containers:
    - {name: main, image: solver:1, resources: {limits: {cpu: 6, memory: 8Gi}}}
