{{- define "hoist.name" -}}
{{ contains "hoist" .Release.Name | ternary .Release.Name (printf "%s-hoist" .Release.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "hoist.selector" -}}
app.kubernetes.io/name: hoist
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The start of a namespaced object's metadata. Further labels may follow. */}}
{{- define "hoist.metadata" -}}
name: {{ include "hoist.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "hoist.selector" . | nindent 2 }}
{{- end }}

{{- define "hoist.extends" -}}
{{ .Values.profile.extends | default (empty .Values.queues | ternary "default" "batch") }}
{{- end }}

{{- define "hoist.leaseName" -}}
{{ eq .Values.schedulerName "default-scheduler" | ternary "kube-scheduler" .Values.schedulerName }}
{{- end }}

{{- define "hoist.leaseNamespace" -}}
{{ eq .Values.schedulerName "default-scheduler" | ternary "kube-system" .Release.Namespace }}
{{- end }}

{{/* Not empty if the profile runs a bundled plugin of `batch`. Takes a list of the root context and the plugin's name. */}}
{{- define "hoist.runs" -}}
{{- $root := first . }}
{{- $runs := has (include "hoist.extends" $root) (list "batch" "batch-pack" "greedy") }}
{{- range $root.Values.profile.plugins }}
{{- if eq .name (last $) }}{{ $runs = dig "enabled" true . }}{{ end }}
{{- end }}
{{- if $runs }}true{{ end }}
{{- end }}

{{- define "hoist.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}
