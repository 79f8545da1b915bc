{{- if .Values.monitoring.enabled }}
{{- $job := printf "job=\"%s/%s\"" .Release.Namespace (include "hoist.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "hoist.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "hoist.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "hoist.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    - name: hoist
      rules:
        - alert: HoistHasNoLeader
          expr: absent(leader_election_master_status{ {{- $job -}} } == 1)
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "No replica of hoist holds the Lease, so hoist places no pods."}
        - alert: HoistNotReady
          expr: hoist_ready{ {{- $job -}} } == 0
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "A replica of hoist is not ready. Its /readyz gives the cause."}
        - alert: HoistBindingsFail
          expr: rate(scheduler_schedule_attempts_total{ {{- $job -}} ,result="error"}[5m]) > 0
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "Bindings keep failing. The PodScheduled condition of each pod gives the cause."}
        - alert: HoistReloadFailed
          expr: increase(hoist_reloads_total{ {{- $job -}} ,result="failure"}[30m]) > 0
          labels: {severity: warning}
          annotations: {summary: "hoist dropped a new configuration. It runs the old one, and would fail to restart."}
        - alert: HoistLostWakeUps
          expr: increase(hoist_lost_wakeups_total{ {{- $job -}} }[1h]) > 0
          labels: {severity: info}
          annotations: {summary: "Pods that fitted waited for the periodic sweep. The log names them."}
{{- end }}
