# Custom resources that make pods, and how their operators do so. docs/custom-workloads.md explains the keys.
# To add a kind, or to replace one of these, put its description in a file like this one and give that with --workloads.
workloads:
  - group: kubeflow.org
    kind: PyTorchJob
    let:
      roles: ${spec.pytorchReplicaSpecs}
    <<: &training
      suspended: ${spec.runPolicy.suspend}
      gang: &training-gang
        spec:
          minMember: ${spec.runPolicy.schedulingPolicy.minAvailable}
      podSets:
        - each: ${roles}
          role: {$lower: "${key}"}
          replicas: ${item.replicas:-1}
          template: ${item.template}
          name: ${name}-${role}-${index}
          pod:
            metadata:
              labels:
                training.kubeflow.org/job-name: ${name}
                training.kubeflow.org/replica-type: ${role}
                training.kubeflow.org/replica-index: ${index}
                training.kubeflow.org/job-role:
                  $if:
                    - $if:
                        - $first: ["${roles.Master}", "${roles.Chief}"]
                        - $in: ["${role}", master, chief]
                        - $in: ["${role}-${index}", worker-0]
                    - master

  - group: kubeflow.org
    kind: TFJob
    let:
      roles: ${spec.tfReplicaSpecs}
    <<: *training

  - group: kubeflow.org
    kind: MPIJob
    suspended: ${spec.runPolicy.suspend}
    gang: *training-gang
    pod:
      metadata:
        labels:
          training.kubeflow.org/job-name: ${name}
          training.kubeflow.org/job-role: ${role}
    podSets:
      - role: launcher
        template: ${spec.mpiReplicaSpecs.Launcher.template}
        name: ${name}-launcher
      - role: worker
        replicas: ${spec.mpiReplicaSpecs.Worker.replicas:-0}
        template: ${spec.mpiReplicaSpecs.Worker.template}
        name: ${name}-worker-${index}
        pod:
          metadata:
            labels:
              training.kubeflow.org/replica-index: ${index}

  - group: jobset.x-k8s.io
    kind: JobSet
    let:
      domain: ${metadata.annotations[alpha.jobset.sigs.k8s.io/exclusive-topology]}
    suspended: ${spec.suspend}
    gang: {}
    podSets:
      - each: ${spec.replicatedJobs}
        role: ${item.name}
        copies: ${item.replicas:-1}
        replicas:
          $min: ["${item.template.spec.parallelism:-1}", "${item.template.spec.completions}"]
        template: ${item.template.spec.template}
        name: ${name}-${role}-${copy}-${index}
        defaults:
          metadata:
            labels:
              jobset.sigs.k8s.io/job-key: ${name}-${role}-${copy}
              batch.kubernetes.io/job-name: ${name}-${role}-${copy}
              job-name: ${name}-${role}-${copy}
        pod:
          metadata:
            labels:
              jobset.sigs.k8s.io/jobset-name: ${name}
              jobset.sigs.k8s.io/replicatedjob-name: ${role}
              jobset.sigs.k8s.io/job-index: ${copy}
              batch.kubernetes.io/job-completion-index: ${index}
          spec:
            # Each Job has a domain to itself.
            affinity:
              $if:
                - ${domain}
                - podAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      - topologyKey: ${domain}
                        labelSelector:
                          matchLabels: {jobset.sigs.k8s.io/job-key: "${name}-${role}-${copy}"}
                  podAntiAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      - topologyKey: ${domain}
                        labelSelector:
                          matchExpressions:
                            - {key: jobset.sigs.k8s.io/job-key, operator: Exists}
                            - {key: jobset.sigs.k8s.io/job-key, operator: NotIn, values: ["${name}-${role}-${copy}"]}

  - group: leaderworkerset.x-k8s.io
    kind: LeaderWorkerSet
    let:
      group: ${spec.leaderWorkerTemplate}
      domain: ${metadata.annotations[leaderworkerset.sigs.k8s.io/exclusive-topology]}
    gang:
      name: ${name}-${copy}
    defaults:
      metadata:
        labels:
          leaderworkerset.sigs.k8s.io/group-key: ${name}-${copy}
    pod:
      metadata:
        labels:
          leaderworkerset.sigs.k8s.io/name: ${name}
          leaderworkerset.sigs.k8s.io/group-index: ${copy}
          leaderworkerset.sigs.k8s.io/worker-index: ${index}
      spec:
        # Each group has a domain to itself.
        affinity:
          $if:
            - ${domain}
            - podAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  - topologyKey: ${domain}
                    labelSelector:
                      matchLabels: {leaderworkerset.sigs.k8s.io/group-key: "${name}-${copy}"}
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  - topologyKey: ${domain}
                    labelSelector:
                      matchExpressions:
                        - {key: leaderworkerset.sigs.k8s.io/group-key, operator: Exists}
                        - {key: leaderworkerset.sigs.k8s.io/group-key, operator: NotIn, values: ["${name}-${copy}"]}
    podSets:
      - role: leader
        copies: ${spec.replicas:-1}
        template: {$first: ["${group.leaderTemplate}", "${group.workerTemplate}"]}
        name: ${name}-${copy}
        pod:
          metadata:
            labels: {leaderworkerset.sigs.k8s.io/worker-index: "0"}
      - role: worker
        copies: ${spec.replicas:-1}
        replicas: {$sum: ["${group.size:-1}", -1]}
        firstIndex: 1
        template: ${group.workerTemplate}
        name: ${name}-${copy}-${index}

  - group: ray.io
    kind: RayCluster
    let:
      ray: ${spec}
    <<: &ray
      suspended: ${spec.suspend}
      gang:
        name: ray-${name}-pg
      pod:
        metadata:
          labels:
            ray.io/cluster: ${name}
      podSets:
        - role: head
          template: ${ray.headGroupSpec.template}
          name: ${name}-head
          pod:
            metadata:
              labels: {ray.io/node-type: head, ray.io/group: headgroup}
        - each: ${ray.workerGroupSpecs}
          role: ${item.groupName}
          replicas:
            $product:
              - $if: ["${item.suspend}", 0, "${item.numOfHosts:-1}"]
              - $first:
                  - $if: ["${atMax}", {$if: ["${ray.enableInTreeAutoscaling}", "${item.maxReplicas}"]}]
                  - $min: [{$max: ["${item.replicas:-0}", "${item.minReplicas}"]}, "${item.maxReplicas}"]
          minimum:
            $if:
              - ${ray.enableInTreeAutoscaling}
              - $product: ["${item.minReplicas:-0}", "${item.numOfHosts:-1}"]
          template: ${item.template}
          name: ${name}-${role}-worker-${index}
          pod:
            metadata:
              labels: {ray.io/node-type: worker, ray.io/group: "${role}"}
        - role: submitter
          when: ${spec.submitterPodTemplate}
          minimum: 0
          template: ${spec.submitterPodTemplate}
          name: ${name}-submitter
          pod:
            metadata:
              labels: {job-name: "${name}"}

  - group: ray.io
    kind: RayJob
    let:
      ray: ${spec.rayClusterSpec}
    <<: *ray
    # A job that selects an existing cluster makes none.
    suspended: {$first: ["${spec.clusterSelector}", "${spec.suspend}"]}

  - group: ray.io
    kind: RayService
    let:
      ray: ${spec.rayClusterConfig}
    <<: *ray

  - group: sparkoperator.k8s.io
    kind: SparkApplication
    let:
      factor:
        $first: ["${spec.memoryOverheadFactor}", {$if: [{$in: ["${spec.type}", Java, Scala]}, 0.1, 0.4]}]
      executorExtra:
        $sum:
          - $if:
              - $in: ["${spec.type}", Python]
              - $jvmMebibytes: ${spec.sparkConf[spark.executor.pyspark.memory]}
          - $if:
              - ${spec.sparkConf[spark.memory.offHeap.enabled]}
              - $jvmMebibytes: ${spec.sparkConf[spark.memory.offHeap.size]}
      executors:
        $if:
          - ${spec.dynamicAllocation.enabled}
          - $max:
              - ${spec.executor.instances:-1}
              - ${spec.dynamicAllocation.initialExecutors}
              - ${spec.dynamicAllocation.minExecutors}
              - $if: ["${atMax}", "${spec.dynamicAllocation.maxExecutors}"]
          - ${spec.executor.instances:-1}
    suspended: ${spec.suspend}
    gang:
      name: spark-${name}-pg
    podSets:
      - each:
          driver: {$first: ["${spec.driver}", {}]}
          executor: {$first: ["${spec.executor}", {}]}
        role: ${key}
        replicas: {$if: [{$in: ["${role}", driver]}, 1, "${executors}"]}
        firstIndex: 1
        template: {$first: ["${item.template}", {}]}
        name: {$if: [{$in: ["${role}", driver]}, "${name}-driver", "${name}-exec-${index}"]}
        defaults:
          metadata:
            labels: ${item.labels}
            annotations: ${item.annotations}
          spec:
            nodeSelector: {$first: ["${item.nodeSelector}", "${spec.nodeSelector}"]}
            affinity: ${item.affinity}
            tolerations: ${item.tolerations}
            priorityClassName: ${item.priorityClassName}
            schedulerName: ${item.schedulerName}
            initContainers: ${item.initContainers}
        pod:
          metadata:
            labels:
              sparkoperator.k8s.io/app-name: ${name}
              spark-role: ${role}
          spec:
            containers:
              - image: {$first: ["${item.image}", "${spec.image}"]}
                resources:
                  limits:
                    cpu: ${item.coreLimit}
                    ${item.gpu.name}: ${item.gpu.quantity}
                    memory: &spark-memory
                      $product:
                        - 1048576
                        - $sum:
                            - $jvmMebibytes: ${item.memory:-1g}
                            - $first:
                                - $jvmMebibytes: ${item.memoryOverhead}
                                - $max: [384, {$product: [{$jvmMebibytes: "${item.memory:-1g}"}, "${factor}"]}]
                            - $if: [{$in: ["${role}", executor]}, "${executorExtra}"]
                  requests:
                    cpu: {$first: ["${item.coreRequest}", "${item.cores:-1}"]}
                    memory: *spark-memory
              - ${item.sidecars}

  - group: batch.volcano.sh
    kind: Job
    gang:
      apiVersion: scheduling.volcano.sh/v1beta1
      spec:
        minMember: ${spec.minAvailable}
        # Volcano checks each task's minimum only if the job's own minimum is no lower than their sum.
        minTaskMember:
          $if:
            - $in: ["${minimum}", {$min: ["${minimum}", "${spec.minAvailable}"]}]
            - ${minimums}
        queue: ${spec.queue}
        networkTopology: ${spec.networkTopology}
    podSets:
      - each: ${spec.tasks}
        role: {$first: ["${item.name}", "default${key}"]}
        replicas: ${item.replicas:-0}
        minimum: ${item.minAvailable}
        template: ${item.template}
        name: ${name}-${role}-${index}
        defaults:
          metadata:
            labels:
              volcano.sh/queue-name: ${spec.queue:-default}
            annotations:
              volcano.sh/task-spec: ${role}
          spec:
            schedulerName: ${spec.schedulerName}
            priorityClassName: ${spec.priorityClassName}
        pod:
          metadata:
            labels:
              volcano.sh/job-name: ${name}
              volcano.sh/task-spec: ${role}
              volcano.sh/task-index: ${index}

  - group: argoproj.io
    kind: Rollout
    selector: ${spec.selector}
    podSets:
      - replicas: ${spec.replicas:-1}
        template: {$first: ["${spec.template}", "${spec.workloadRef}"]}
        defaults:
          metadata:
            labels:
              rollouts-pod-template-hash: ${name}
