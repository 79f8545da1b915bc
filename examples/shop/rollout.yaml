# Three small replicas, and then a job that needs almost a whole worker.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
          resources:
            requests: {cpu: 1, memory: 3Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: reindex, namespace: shop}
spec:
  restartPolicy: Never
  containers:
    - name: reindex
      image: example.com/shop/reindex:4
      resources:
        requests: {cpu: 3500m, memory: 8Gi}
