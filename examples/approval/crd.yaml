apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: approvals.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Approval, plural: approvals}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                podUID: {type: string}
                node: {type: string}
                decision: {type: string, enum: [Approved, Denied]}
            status:
              type: object
              properties:
                bound: {type: boolean}
