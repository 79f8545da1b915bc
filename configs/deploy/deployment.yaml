# hoist as a second scheduler, for pods with `schedulerName: hoist`. Set `image` to where you pushed `./dev image`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hoist
  namespace: kube-system
data:
  # An edit takes effect without a restart, once the kubelet has passed it on.
  profile.json: |
    {"name": "cluster", "extends": "default", "schedulerName": "hoist", "plugins": []}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hoist
  namespace: kube-system
  labels: {app.kubernetes.io/name: hoist}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: hoist}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hoist}
    spec:
      serviceAccountName: hoist
      priorityClassName: system-cluster-critical
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hoist}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hoist
          image: hoist:local
          args: [serve, --profile=/etc/hoist/profile.json, --leader-elect, "--listen=:10260"]
          ports:
            - {name: http, containerPort: 10260}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /etc/hoist, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: configuration
          configMap: {name: hoist}
        # For the private copies of plugin libraries.
        - name: tmp
          emptyDir: {}
