# The patterns from which `hoist plugin check` generates clusters: it copies the nodes at random, and asks about every
# pod. Each pod has one feature, so that most rules find something to judge. It takes at most 24 pods.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: small, labels: {topology.kubernetes.io/zone: east, disk: ssd}}
    status:
      allocatable: {cpu: 4, memory: 16Gi, pods: 110}
      images: [{names: ["web:1"], sizeBytes: 900000000}]
  - apiVersion: v1
    kind: Node
    metadata: {name: medium, labels: {topology.kubernetes.io/zone: west}}
    status: {allocatable: {cpu: 8, memory: 16Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata: {name: large, labels: {topology.kubernetes.io/zone: north, disk: ssd}}
    spec: {taints: [{key: shared, effect: PreferNoSchedule}]}
    status: {allocatable: {cpu: 16, memory: 64Gi, pods: 110}}
  - apiVersion: v1
    kind: Node
    metadata: {name: gpu, labels: {topology.kubernetes.io/zone: east}}
    spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
    status: {allocatable: {cpu: 8, memory: 64Gi, pods: 110, nvidia.com/gpu: 4}}
  - apiVersion: v1
    kind: Node
    metadata: {name: cordoned}
    spec: {unschedulable: true}
    status: {allocatable: {cpu: 4, memory: 8Gi, pods: 3}}

  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}
  - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: data, labels: {topology.kubernetes.io/zone: east}}
    spec:
      capacity: {storage: 1Gi}
      accessModes: [ReadWriteOncePod]
      claimRef: {namespace: default, name: data}
      csi: {driver: disks.example.com, volumeHandle: data}
      nodeAffinity:
        required:
          nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east]}]}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
    spec: {volumeName: data, accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1Gi}}}
  - apiVersion: storage.k8s.io/v1
    kind: CSINode
    metadata: {name: node-0}
    spec: {drivers: [{name: disks.example.com, nodeID: node-0, allocatable: {count: 0}}]}

  - apiVersion: v1
    kind: Pod
    metadata: {name: web, labels: {app: web}}
    spec: {containers: [&small {name: main, image: "web:1", resources: {requests: {cpu: 500m, memory: 1Gi}}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: best-effort, namespace: batch}
    spec: {containers: [{name: main, image: "job:1"}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: large, namespace: batch}
    spec: {containers: [{name: main, image: "job:1", resources: {requests: {cpu: 3, memory: 12Gi}}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: urgent}
    spec:
      priorityClassName: urgent
      containers: [{name: main, image: "job:1", resources: {requests: {cpu: 16, memory: 8Gi}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: gpu, namespace: batch}
    spec:
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers: [{name: main, image: "job:1", resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: selective}
    spec:
      containers: [*small]
      nodeSelector: {disk: ssd}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 5, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east]}]}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: alone, labels: {app: alone}}
    spec:
      containers: [*small]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: alone}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: near-web}
    spec:
      containers: [*small]
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 10
              podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: web}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: spread, labels: {app: spread}}
    spec:
      containers: [*small]
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: spread}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: host-port}
    spec: {containers: [{name: main, image: "web:1", ports: [{containerPort: 80, hostPort: 80}]}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: stateful}
    spec: {containers: [*small], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: gated}
    spec: {containers: [*small], schedulingGates: [{name: example.com/approval}]}
