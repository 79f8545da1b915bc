kind: Pod
metadata: {generateName: p, labels: {a: b}}
spec:
  containers: [{resources: {requests: {cpu: 1m}}}]
  resources: {limits: {cpu: 1, memory: 0x10}}
  runtimeClassName: r
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: z, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [a]}
---
{kind: PriorityClass, metadata: {name: p}, value: 1, globalDefault: yes}
---
{kind: RuntimeClass, metadata: {name: r}, overhead: {podFixed: {cpu: 1}}, scheduling: {nodeSelector: {z: !!str 1}}}
---
{kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, max: {memory: 1Gi}}]}}
---
{kind: StorageClass, metadata: {name: s, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}
---
{kind: PersistentVolumeClaim, metadata: {name: c}}
