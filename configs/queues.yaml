# A queue tree in YuniKorn's format, for --queues or the key queues.yaml of the ConfigMap yunikorn-configs.
# docs/queues.md has the rules.
partitions:
  - name: default
    placementrules:
      - name: provided # the pod's label yunikorn.apache.org/queue
      - name: tag # or else a queue of its own for each namespace
        value: namespace
        create: true
        parent: {name: fixed, value: root.sandbox}
    queues:
      - name: root
        queues:
          # Never evicted, and served before others of the same priority.
          - name: services
            resources:
              guaranteed: {vcore: 8}
            properties:
              priority.offset: "100"
              preemption.policy: disabled
          # Two teams, each of which may borrow what the other leaves idle.
          - name: research
            resources:
              guaranteed: {vcore: 16}
              max: {vcore: 20, memory: 80Gi}
            properties:
              application.sort.policy: fair
            queues:
              - name: vision
                resources:
                  guaranteed: {vcore: 8}
              - name: speech
                resources:
                  guaranteed: {vcore: 8}
                limits:
                  - users: ["*"]
                    maxresources: {vcore: 12}
          - name: sandbox
            parent: true
            maxapplications: 10
            childtemplate:
              resources:
                max: {vcore: 2}
