apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "hoist.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "hoist.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "hoist.selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "hoist.name" . }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "hoist.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.pluginImages }}
      initContainers:
        {{- range $number, $plugin := . }}
        - name: plugin-{{ $number }}
          image: {{ $plugin.image | quote }}
          command: [cp, {{ $plugin.path | quote }}, /plugins/]
          securityContext:
            {{- include "hoist.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - {name: plugins, mountPath: /plugins}
        {{- end }}
      {{- end }}
      containers:
        - name: hoist
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --profile=/etc/hoist/profile.json
            {{- if .Values.queues }}
            - --queues=/etc/hoist/queues.yaml
            {{- end }}
            - --plugin-dir=/plugins
            - --leader-elect
            - --lease-name={{ include "hoist.leaseName" . }}
            - --lease-namespace={{ include "hoist.leaseNamespace" . }}
            - --qps={{ .Values.qps }}
            - --listen=:10260
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 10260}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources: {{ toJson .Values.resources }}
          securityContext:
            {{- include "hoist.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - {name: configuration, mountPath: /etc/hoist, readOnly: true}
            - {name: plugins, mountPath: /plugins, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: configuration
          configMap: {name: {{ include "hoist.name" . }}}
        - name: plugins
          emptyDir: {}
        # For the private copies of plugin libraries.
        - name: tmp
          emptyDir: {}
{{- if and .Values.disruptionBudget (gt (int .Values.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "hoist.metadata" . | nindent 2 }}
spec:
  minAvailable: 1
  # Both replicas are unready while the API refuses them, which must not block a drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "hoist.selector" . | nindent 6 }}
{{- end }}
