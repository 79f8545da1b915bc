# A shop's cluster: two workers in each of three zones, a GPU node, and what already runs there.
apiVersion: v1
kind: List
items:
  - &worker
    apiVersion: v1
    kind: Node
    metadata:
      name: worker-a1
      labels: {kubernetes.io/hostname: worker-a1, topology.kubernetes.io/zone: zone-a, pool: general}
    status:
      allocatable: {cpu: 7800m, memory: 30Gi, pods: 110}
  - <<: *worker
    metadata:
      name: worker-a2
      labels: {kubernetes.io/hostname: worker-a2, topology.kubernetes.io/zone: zone-a, pool: general}
  - <<: *worker
    metadata:
      name: worker-b1
      labels: {kubernetes.io/hostname: worker-b1, topology.kubernetes.io/zone: zone-b, pool: general}
  - <<: *worker
    metadata:
      name: worker-b2
      labels: {kubernetes.io/hostname: worker-b2, topology.kubernetes.io/zone: zone-b, pool: general}
  - <<: *worker
    metadata:
      name: worker-c1
      labels: {kubernetes.io/hostname: worker-c1, topology.kubernetes.io/zone: zone-c, pool: general}
  - <<: *worker
    metadata:
      name: worker-c2
      labels: {kubernetes.io/hostname: worker-c2, topology.kubernetes.io/zone: zone-c, pool: general}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gpu-c1
      labels: {kubernetes.io/hostname: gpu-c1, topology.kubernetes.io/zone: zone-c, pool: gpu}
    spec:
      taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    status:
      allocatable: {cpu: 15800m, memory: 60Gi, pods: 110, nvidia.com/gpu: 2}

  # The database keeps one member in each zone.
  - apiVersion: v1
    kind: Pod
    metadata: &db
      name: db-0
      namespace: shop
      labels: {app: db}
      ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
    spec: &db-spec
      nodeName: worker-a1
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: db}}}
      containers:
        - {name: postgres, image: "postgres:17", resources: {requests: {cpu: 2, memory: 12Gi}}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *db, name: db-1}, spec: {<<: *db-spec, nodeName: worker-b1}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *db, name: db-2}, spec: {<<: *db-spec, nodeName: worker-c1}}

  # Payments has two replicas, and a budget that lets neither go.
  - apiVersion: v1
    kind: Pod
    metadata: &pay
      name: pay-0
      namespace: shop
      labels: {app: pay}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: pay, controller: true}]
    spec: &pay-spec
      nodeName: worker-a1
      containers:
        - {name: pay, image: "example.com/shop/pay:12", resources: {requests: {cpu: 500m, memory: 1Gi}}}
  - {apiVersion: v1, kind: Pod, metadata: {<<: *pay, name: pay-1}, spec: {<<: *pay-spec, nodeName: worker-b1}}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: pay, namespace: shop}
    spec:
      minAvailable: 2
      selector: {matchLabels: {app: pay}}

  - apiVersion: v1
    kind: Pod
    metadata: {name: recommend, namespace: shop}
    spec:
      nodeName: gpu-c1
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
        - {name: model, image: "example.com/shop/recommend:3", resources: {limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}}
