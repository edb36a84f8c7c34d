global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  # Every process must be a target of its own. This name resolves to each replica of the Compose service.
  - job_name: textdrift
    dns_sd_configs:
      - {names: [textdrift], type: A, port: 9464, refresh_interval: 15s}
