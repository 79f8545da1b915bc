# What the plugin needs beside hoist's own rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hoist-approval
rules:
  - {apiGroups: [example.com], resources: [approvals], verbs: [list, watch, create, delete]}
  - {apiGroups: [example.com], resources: [approvals/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hoist-approval
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hoist-approval}
subjects:
  - {kind: ServiceAccount, name: hoist, namespace: kube-system}
