# No queue has a guarantee, so none can evict: only a reservation can get the large job a whole node.
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: research
            resources:
              max: {nvidia.com/gpu: 16}
            queues:
              - name: notebooks
                resources:
                  max: {nvidia.com/gpu: 8}
              - name: sweeps
          - name: training
            resources:
              max: {nvidia.com/gpu: 8}
