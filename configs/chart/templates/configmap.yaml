apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "hoist.metadata" . | nindent 2 }}
data:
  {{- $profile := dict "name" "cluster" "schedulerName" .Values.schedulerName "extends" (include "hoist.extends" .) }}
  profile.json: {{ set $profile "plugins" .Values.profile.plugins | toJson | quote }}
  {{- with .Values.queues }}
  queues.yaml: {{ toJson . | quote }}
  {{- end }}
