{{- $name := include "hoist.name" . }}
{{- /* Releases of one name in two namespaces must not share what lies outside their namespaces. */}}
{{- $global := printf "%s:%s" .Release.Namespace $name }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "hoist.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $global }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
  - {apiGroups: [""], resources: [nodes, namespaces, services, replicationcontrollers], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumes, persistentvolumeclaims], verbs: [list, watch, patch]}
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list, watch]
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses, resourceslices, devicetaintrules], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [list, watch, patch, get, update, create, delete]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims/status, resourceclaims/binding], verbs: [patch]}
  - {apiGroups: [scheduling.k8s.io], resources: [podgroups], verbs: [list, watch]}
  {{- if include "hoist.runs" (list . "Headroom") }}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues, podgroups], verbs: [list, watch]}
  {{- if not .Values.queues }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [yunikorn-configs, yunikorn-defaults], verbs: [list, watch]}
  {{- end }}
  {{- end }}
  {{- if include "hoist.runs" (list . "Gangs") }}
  - apiGroups: [scheduling.x-k8s.io, scheduling.sigs.k8s.io, scheduling.volcano.sh, scheduling.run.ai]
    resources: [podgroups]
    verbs: [list, watch]
  - {apiGroups: [kueue.x-k8s.io, kai.scheduler], resources: [topologies], verbs: [list, watch]}
  - {apiGroups: [topology.volcano.sh], resources: [hypernodes], verbs: [list, watch]}
  {{- end }}
  {{- if include "hoist.runs" (list . "PodGroupStatus") }}
  - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch, patch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues], verbs: [list, watch]}
  {{- end }}
  {{- range .Values.extraKinds }}
  - {apiGroups: [{{ quote .apiGroup }}], resources: [{{ quote .resource }}], verbs: [list, watch{{ if .patch }}, patch{{ end }}]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $global }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $global }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $global }}
  namespace: {{ include "hoist.leaseNamespace" . | quote }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "hoist.leaseName" . | quote }}]
    verbs: [get, update]
  # RBAC cannot limit create by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $global }}
  namespace: {{ include "hoist.leaseNamespace" . | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $global }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
