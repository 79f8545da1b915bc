# What the plugin needs beside hoist's own rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hoist-elastic-quota
rules:
  - {apiGroups: [scheduling.x-k8s.io], resources: [elasticquotas], verbs: [list, watch, patch]}
  - {apiGroups: [scheduling.x-k8s.io], resources: [elasticquotas/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hoist-elastic-quota
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hoist-elastic-quota}
subjects:
  - {kind: ServiceAccount, name: hoist, namespace: kube-system}
