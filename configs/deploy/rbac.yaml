# What `hoist serve` needs with the bundled profiles, and no more. A plugin that declares another kind needs list and
# watch on it, and patch if it writes to it before a binding.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hoist
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hoist
rules:
  # get: to learn what became of a binding that was not answered. delete: preemption.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, delete]
  - apiGroups: [""]
    resources: [pods/binding]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  - apiGroups: [""]
    resources: [nodes, namespaces, services, replicationcontrollers]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  # patch: volumes that wait for their first consumer.
  - apiGroups: [""]
    resources: [persistentvolumes, persistentvolumeclaims]
    verbs: [list, watch, patch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices, devicetaintrules]
    verbs: [list, watch]
  # get and update: the finalizer of a claim that the server will not patch.
  # create and delete: the claims for extended resources that a DeviceClass backs.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [list, watch, patch, get, update, create, delete]
  # From Kubernetes 1.36, writing an allocation also needs the right to resourceclaims/binding.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims/status, resourceclaims/binding]
    verbs: [patch]
  - apiGroups: [scheduling.k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  # The rest is for the batch profile. The ConfigMaps hold the queue tree, and are not needed with --queues.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [yunikorn-configs, yunikorn-defaults]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [scheduling.x-k8s.io, scheduling.sigs.k8s.io, scheduling.volcano.sh, scheduling.run.ai]
    resources: [podgroups]
    verbs: [list, watch]
  - apiGroups: [kueue.x-k8s.io, kai.scheduler]
    resources: [topologies]
    verbs: [list, watch]
  - apiGroups: [topology.volcano.sh]
    resources: [hypernodes]
    verbs: [list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues]
    verbs: [list, watch]
  # Volcano's PodGroup has no status subresource.
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hoist
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hoist}
subjects:
  - {kind: ServiceAccount, name: hoist, namespace: kube-system}
---
# For --leader-elect. The Lease is named after the scheduler, unless --lease-name says otherwise. In place of
# kube-scheduler, hoist shares that scheduler's Lease.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hoist
  namespace: kube-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [hoist, kube-scheduler]
    verbs: [get, update]
  # RBAC cannot limit create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hoist
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hoist}
subjects:
  - {kind: ServiceAccount, name: hoist, namespace: kube-system}
