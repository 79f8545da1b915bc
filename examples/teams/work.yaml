# The speech team wants its guarantee back, and more.
apiVersion: batch/v1
kind: Job
metadata: {name: decode, namespace: speech}
spec:
  parallelism: 3
  template:
    metadata:
      labels: {yunikorn.apache.org/queue: root.research.speech, yunikorn.apache.org/app-id: decode}
    spec:
      restartPolicy: Never
      containers:
        - {name: main, image: example.com/decode:1, resources: {requests: {cpu: 4, memory: 8Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, yunikorn.apache.org/queue: root.services}
    spec:
      containers:
        - {name: main, image: example.com/web:1, resources: {requests: {cpu: 2, memory: 2Gi}}}
---
# These two name no queue, so they get root.sandbox.ann, which only the second fits.
apiVersion: v1
kind: Pod
metadata: {name: sweep, namespace: ann}
spec:
  containers:
    - {name: main, image: example.com/sweep:1, resources: {requests: {cpu: 3}}}
---
apiVersion: v1
kind: Pod
metadata: {name: notebook, namespace: ann}
spec:
  containers:
    - {name: main, image: example.com/notebook:1, resources: {requests: {cpu: 1}}}
