# The namespace research has borrowed the whole node. One pod of default takes its share back, and the other is past its max.
apiVersion: v1
kind: Node
metadata:
  name: worker
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: ElasticQuota
metadata: {name: quota, namespace: research}
spec: {min: {cpu: 4}, max: {cpu: 8}}
---
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: ElasticQuota
metadata: {name: quota, namespace: default}
spec: {min: {cpu: 4}, max: {cpu: 4}}
---
apiVersion: v1
kind: Pod
metadata: {name: own, namespace: research}
spec:
  nodeName: worker
  containers:
    - {name: main, image: job:1, resources: {requests: {cpu: 4}}}
---
apiVersion: v1
kind: Pod
metadata: {name: borrowed, namespace: research}
spec:
  nodeName: worker
  containers:
    - {name: main, image: job:1, resources: {requests: {cpu: 4}}}
---
apiVersion: v1
kind: Pod
metadata: {name: first, namespace: default}
spec:
  containers:
    - {name: main, image: job:1, resources: {requests: {cpu: 3}}}
---
apiVersion: v1
kind: Pod
metadata: {name: second, namespace: default}
spec:
  containers:
    - {name: main, image: job:1, resources: {requests: {cpu: 3}}}
