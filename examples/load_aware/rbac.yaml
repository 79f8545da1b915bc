# What the plugin needs beside hoist's own rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hoist-load-aware
rules:
  - {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hoist-load-aware
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hoist-load-aware}
subjects:
  - {kind: ServiceAccount, name: hoist, namespace: kube-system}
