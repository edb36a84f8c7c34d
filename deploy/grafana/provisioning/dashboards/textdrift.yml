apiVersion: 1
providers:
  - name: textdrift
    type: file
    options: {path: /etc/grafana/dashboards}
