# 'zk(3),NOTIN,NODE,zk:hbase(5),IN,RACK,zk' as manifests, for `hoist schedule -f examples/hbase --profile batch`.
apiVersion: apps/v1
kind: Deployment
metadata: {name: zk}
spec:
  replicas: 3
  selector:
    matchLabels: {app: zk}
  template:
    metadata:
      labels: {app: zk, applicationId: hbase}
      annotations: {hoist.dev/tags: zk, hoist.dev/placement: "NOTIN,NODE,zk"}
    spec:
      containers:
        - name: zookeeper
          image: zookeeper:3.9
          resources:
            requests: {cpu: 1, memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: region-server}
spec:
  replicas: 5
  selector:
    matchLabels: {app: region-server}
  template:
    metadata:
      labels: {app: region-server, applicationId: hbase}
      annotations: {hoist.dev/tags: hbase, hoist.dev/placement: "IN,RACK,zk"}
    spec:
      containers:
        - name: region-server
          image: example.com/hbase:2.6
          resources:
            requests: {cpu: 2, memory: 8Gi}
