apiVersion: apps/v1
kind: Deployment
metadata:
  name: textdrift
  labels: {app.kubernetes.io/name: textdrift}
spec:
  replicas: 2
  # Pods with different baselines cannot work together. Nothing is lost in the gap: they resume from Kafka.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: textdrift}
  template:
    metadata:
      labels: {app.kubernetes.io/name: textdrift}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: textdrift}
      containers:
        - name: textdrift
          image: textdrift
          args: [run, --config, /etc/textdrift/textdrift.yaml]
          envFrom:
            - secretRef: {name: textdrift}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 36
          # /healthz stays up while Kafka is down, so an outage there restarts nothing.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 10
          # A process scores on one core. The second is for the watcher and the Kafka clients.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/textdrift, readOnly: true}
            - {name: tls, mountPath: /etc/textdrift-tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: settings
          configMap: {name: textdrift}
        - name: tls
          secret: {secretName: textdrift-tls, optional: true, defaultMode: 288}  # 0440
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
