apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: textdrift
  labels: {app.kubernetes.io/name: textdrift}
spec:
  # Gives the targets job="textdrift", which TextdriftProcessDown selects.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: textdrift}
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
