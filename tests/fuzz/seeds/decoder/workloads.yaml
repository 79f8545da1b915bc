- {kind: Node, metadata: {name: a, labels: {z: "1"}}, status: {allocatable: {pods: 9}}}
- kind: Deployment
  metadata: &meta {name: w, labels: {a: b}}
  spec: &spec
    replicas: 2
    selector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: Exists}]}
    template:
      metadata: *meta
      spec:
        containers: [{resources: {limits: {cpu: .5, memory: 1e+06}}}]
        volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {}}}}]
        tolerations: [{key: k, operator: Exists}]
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: z, operator: Gt, values: ["0"]}]}]
- {kind: StatefulSet, metadata: *meta, spec: {<<: *spec, volumeClaimTemplates: [{metadata: *meta}], ordinals: {start: 1}}}
- {kind: DaemonSet, metadata: *meta, spec: *spec}
- {kind: Job, metadata: *meta, spec: {<<: [*spec], completions: 3, completionMode: Indexed}, status: {succeeded: 1}}
- {kind: CronJob, metadata: *meta, spec: {jobTemplate: {spec: *spec}}}
- {kind: PodDisruptionBudget, metadata: *meta, spec: {selector: {}, maxUnavailable: 50%}}
