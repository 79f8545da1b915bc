# There is room for all three solvers, and the profile has seats for two.
apiVersion: v1
kind: Node
metadata:
  name: worker
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: solver
spec:
  replicas: 3
  selector:
    matchLabels: {app: solver}
  template:
    metadata:
      labels: {app: solver}
      annotations: {example.com/licence-seats: "4"}
    spec:
      containers:
        - {name: main, image: solver:1, resources: {requests: {cpu: 1, memory: 4Gi}}}
