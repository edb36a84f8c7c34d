route:
  receiver: platform-team
  group_by: [monitor]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    - matchers: ['alertname=~"Textdrift.+"', 'kind="drift"']
      receiver: model-team
      # Longer than health's, so that a fault which shows at the same time can hold the drift alert back.
      group_wait: 1m
      repeat_interval: 24h

inhibit_rules:
  - source_matchers: ['alertname=~"Textdrift.+"', 'kind="health"', 'severity="critical"']
    target_matchers: ['alertname=~"Textdrift.+"', 'kind="drift"']
    equal: [monitor]

# `inbox` is the Compose stack's service that prints notifications. Put your teams' own receivers here.
receivers:
  - name: model-team
    webhook_configs:
      - {url: "http://inbox:8080/", send_resolved: true}
  - name: platform-team
    webhook_configs:
      - {url: "http://inbox:8080/", send_resolved: true}
