# Eighteen nodes in three zones, a DaemonSet, and six services that are not yet placed.
# With --max-replicas, `api` grows beyond what the nodes hold.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a1
    labels: {kubernetes.io/hostname: node-a1, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-a}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a2
    labels: {kubernetes.io/hostname: node-a2, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-a}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a3
    labels: {kubernetes.io/hostname: node-a3, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-a}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a4
    labels: {kubernetes.io/hostname: node-a4, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-a}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a5
    labels: {kubernetes.io/hostname: node-a5, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-a}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-a6
    labels: {kubernetes.io/hostname: node-a6, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-a}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b1
    labels: {kubernetes.io/hostname: node-b1, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-b}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b2
    labels: {kubernetes.io/hostname: node-b2, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-b}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b3
    labels: {kubernetes.io/hostname: node-b3, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-b}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b4
    labels: {kubernetes.io/hostname: node-b4, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-b}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b5
    labels: {kubernetes.io/hostname: node-b5, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-b}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-b6
    labels: {kubernetes.io/hostname: node-b6, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-b}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c1
    labels: {kubernetes.io/hostname: node-c1, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-c}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c2
    labels: {kubernetes.io/hostname: node-c2, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-c}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c3
    labels: {kubernetes.io/hostname: node-c3, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-c}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c4
    labels: {kubernetes.io/hostname: node-c4, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-c}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c5
    labels: {kubernetes.io/hostname: node-c5, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-c}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-c6
    labels: {kubernetes.io/hostname: node-c6, node.kubernetes.io/instance-type: general, topology.kubernetes.io/zone: zone-c}
    annotations: {hoist.dev/price: "0.77"}
  status: {allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: logs}
  spec:
    selector: {matchLabels: {app: logs}}
    template:
      metadata: {labels: {app: logs}}
      spec:
        containers: [{name: main, image: "example.com/logs:1", resources: {requests: {cpu: 200m, memory: 300Mi}}}]
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    replicas: 3
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec:
        containers: [{name: main, image: "example.com/db:1", resources: {requests: {cpu: 4, memory: 24Gi}}}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cache}
  spec:
    replicas: 6
    selector: {matchLabels: {app: cache}}
    template:
      metadata: {labels: {app: cache}}
      spec:
        containers: [{name: main, image: "example.com/cache:1", resources: {requests: {cpu: 1, memory: 12Gi}}}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: render}
  spec:
    replicas: 10
    selector: {matchLabels: {app: render}}
    template:
      metadata: {labels: {app: render}}
      spec:
        containers: [{name: main, image: "example.com/render:1", resources: {requests: {cpu: 3, memory: 3Gi}}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: api}
  spec:
    replicas: 24
    selector: {matchLabels: {app: api}}
    template:
      metadata: {labels: {app: api}}
      spec:
        containers: [{name: main, image: "example.com/api:1", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 30
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: main, image: "example.com/web:1", resources: {requests: {cpu: 500m, memory: 1Gi}}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: queue}
  spec:
    replicas: 16
    selector: {matchLabels: {app: queue}}
    template:
      metadata: {labels: {app: queue}}
      spec:
        containers: [{name: main, image: "example.com/queue:1", resources: {requests: {cpu: 750m, memory: 2Gi}}}]
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: api}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}
    minReplicas: 24
    maxReplicas: 200
