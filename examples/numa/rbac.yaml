# What the plugin needs beside hoist's own rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hoist-numa
rules:
  - {apiGroups: [topology.node.k8s.io], resources: [noderesourcetopologies], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hoist-numa
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hoist-numa}
subjects:
  - {kind: ServiceAccount, name: hoist, namespace: kube-system}
