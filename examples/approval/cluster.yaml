# One pod has been approved, one denied, and nobody has looked at the third.
apiVersion: v1
kind: Node
metadata:
  name: worker
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: example.com/v1
kind: Approval
metadata: {name: approved, namespace: default}
spec: {node: worker, decision: Approved}
---
apiVersion: example.com/v1
kind: Approval
metadata: {name: denied, namespace: default}
spec: {node: worker, decision: Denied}
---
apiVersion: v1
kind: Pod
metadata:
  name: approved
  labels: {example.com/needs-approval: "true"}
spec:
  containers: [{name: main, image: migrate:1}]
---
apiVersion: v1
kind: Pod
metadata:
  name: denied
  labels: {example.com/needs-approval: "true"}
spec:
  containers: [{name: main, image: migrate:1}]
---
apiVersion: v1
kind: Pod
metadata:
  name: undecided
  labels: {example.com/needs-approval: "true"}
spec:
  containers: [{name: main, image: migrate:1}]
